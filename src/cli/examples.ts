const SERVER = '--server http://127.0.0.1:15014';
const CLUSTER = '--kubeconfig ~/.kube/config';

/** What `--help` ends with, by command and then by purpose. The tests run them with the bundled example as `mesh/`. */
export const EXAMPLES: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  '': {
    'Run the bundled example': 'glassmesh up',
    'Find what is wrong in your manifests': 'glassmesh analyze -f mesh/',
    "See a command's options and examples": 'glassmesh trace --help',
  },
  up: {
    'Run the bundled example': 'glassmesh up',
    "Run your manifests, with the gateway's port 80 on localhost:8080": 'glassmesh up -f mesh/ -p 8080:80',
    "Print one proxy's requests": 'glassmesh up -f mesh/ --access-log storefront',
  },
  analyze: {
    'Check a folder': 'glassmesh analyze -f mesh/',
    'Check what Helm makes': 'helm template ./chart | glassmesh analyze -f -',
    'Check for a mesh that runs istiod, and fail on warnings too':
      'glassmesh analyze -f mesh/ --target istio --failure-threshold warning',
    'Write findings for code scanning': 'glassmesh analyze -f mesh/ -o sarif',
  },
  explain: {
    'Show where each EnvoyFilter patch applied, and why not': 'glassmesh explain -f mesh/',
    'Show what one object did to one proxy': 'glassmesh explain vs/catalog -f mesh/ --proxy storefront',
    "Read about a finding's code": 'glassmesh explain wrong-port',
  },
  dashboard: {
    'Look at some files, as they change': 'glassmesh dashboard -f mesh/',
    'Look at a running mesh': `glassmesh dashboard ${SERVER}`,
    'Look at a cluster, with its traffic': `glassmesh dashboard ${CLUSTER} --prometheus http://127.0.0.1:9090`,
  },
  test: {
    'Run the *.test.yaml files beside the manifests': 'glassmesh test -f mesh/',
    'Run some of them whenever a file is saved': 'glassmesh test -f mesh/ --name canary --watch',
    'Write first tests from what the mesh does today': 'glassmesh test -f mesh/ --init',
    'In CI: write JUnit, and ask that requests reach every route and patch':
      'glassmesh test -f mesh/ --junit results.xml --fail-under 100',
  },
  profile: {
    'Measure each EnvoyFilter': 'glassmesh profile -f mesh/',
    'Measure with a request of your own':
      "glassmesh profile -f mesh/ --from ingress -H 'x-shopper: tester' http://localhost/",
    'Measure what a branch adds': 'glassmesh profile -f mesh/ --base-ref origin/main',
  },
  blame: {
    "Show the line behind each field of a proxy's routes": 'glassmesh blame storefront route -f mesh/ --no-defaults',
    'Show what one object made': 'glassmesh blame storefront -f mesh/ --object dr/catalog',
  },
  describe: {
    "Show a workload's ports, policies, routes and filters": 'glassmesh describe deploy/storefront -f mesh/',
    'List the EnvoyFilters in the order in which they apply': 'glassmesh describe -f mesh/',
  },
  trace: {
    'Follow a request from outside': 'glassmesh trace -f mesh/ --from ingress http://localhost/',
    "Follow a workload's request": "glassmesh trace -f mesh/ --from storefront -H 'x-shopper: tester' http://catalog/",
  },
  diff: {
    'Compare your files with a git ref': 'glassmesh diff -f mesh/ --base-ref main',
    'Compare two folders, for a comment on a pull request': 'glassmesh diff --base before/ -f mesh/ -o markdown',
    'See what applying the files would do to a cluster': `glassmesh diff -f mesh/ ${CLUSTER}`,
  },
  migrate: {
    "Report on a cluster's Ingresses, and write Istio objects":
      'kubectl get ingress,service -A -o yaml | glassmesh migrate -f - --out istio.yaml',
  },
  serve: {
    'Follow files, and keep the CA across restarts': 'glassmesh serve -f mesh/ --state-dir state/',
    'Follow a cluster': `glassmesh serve ${CLUSTER}`,
  },
  'kube-inject': {
    'Add proxies, and apply the result': 'glassmesh kube-inject -f mesh/ | kubectl apply -f -',
  },
  agent: {
    "Print the rules that would capture this machine's traffic": 'glassmesh agent capture --dry-run',
    "Run a VM's proxy":
      'glassmesh agent --name ledger-1 --server mesh.example:15012 --root-file root-cert.pem --token-file token',
  },
  mixer: {
    'Run a replica beside a `serve`': 'glassmesh mixer --state-dir state/ --listen 127.0.0.1:15004',
    'Turn a file of Mixer 0.1 into objects':
      'glassmesh mixer rule create global ratings.default.svc.cluster.local -f rules.yaml',
  },
  bootstrap: {
    'Join an Envoy to a `serve` as the gateway':
      'glassmesh bootstrap istio-ingressgateway -f mesh/ --state-dir state/ --out gateway.json',
  },
  render: {
    "Print one proxy's config": 'glassmesh render storefront -f mesh/ -o yaml',
    'Predict what istiod would send': 'glassmesh render -f mesh/ --target istio',
  },
  'proxy-config': {
    "List a proxy's routes": 'glassmesh pc route deploy/storefront -f mesh/',
    'Print the clusters of one service': 'glassmesh pc cluster storefront -f mesh/ --fqdn catalog -o yaml',
    "Raise a running proxy's log level for a time": `glassmesh pc log storefront ${SERVER} --level lua:debug --for 90s`,
  },
  'proxy-status': { 'Ask a running mesh, at the URL that it printed': `glassmesh ps ${SERVER}` },
  history: { 'Show the latest changes to one object': `glassmesh history catalog ${SERVER}` },
  schema: {
    "List a filter's fields": 'glassmesh schema envoy.filters.http.lua',
    'Write a schema for your editor': 'glassmesh schema --json-schema > istio.schema.json',
  },
  snapshot: { 'Copy a cluster, to work on it offline': `glassmesh snapshot ${CLUSTER} --out cluster.yaml` },
  completion: {
    'In ~/.bashrc': 'eval "$(glassmesh completion bash)"',
    'In ~/.zshrc, after compinit': 'eval "$(glassmesh completion zsh)"',
    'In ~/.config/fish/config.fish': 'glassmesh completion fish | source',
  },
  version: { 'For a script': 'glassmesh version -o json' },
};
