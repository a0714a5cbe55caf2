interface StageCode {
  readonly meaning: string;
  /** For a finding that brings none of its own. */
  readonly help?: string;
}

const code = (meaning: string, help?: string): StageCode => ({ meaning, help });

/** The codes of reading and compiling, which every command reports. */
export const STAGE_CODES: Readonly<Record<string, StageCode>> = {
  'unreadable-file': code('A file or folder cannot be read.', 'check the path and its permissions'),
  'cluster-refused': code('The API server did not allow a call.', 'ask for the right that the message names'),
  'input-limit': code(
    'The input is past a limit of size, nesting or number of objects.',
    'split it, or leave out what is not mesh config',
  ),
  'file-encoding': code('A file is not UTF-8 text.', 'save it as UTF-8'),
  'yaml-syntax': code('A file is not valid YAML.', 'mend the indentation or the quoting at that line'),
  'yaml-tab': code('A line is indented with a tab, which YAML does not allow.', 'indent with spaces'),
  'non-breaking-space': code('A non-breaking space stands where YAML needs a plain one.', 'type the space again'),
  'typographic-quote': code('A value is in typographic quotes, which become a part of it.', 'use straight quotes'),
  'markdown-fence': code('A file still has the code fence of the page that it was copied from.', 'remove that line'),
  'missing-separator': code('Two objects follow each other without a separator.', 'put --- between documents'),
  'not-an-object': code('A document is not a mapping.', 'check its colons and its indentation'),
  'not-on-stock-envoy': code(
    "A setting needs Istio's own proxy, and stock Envoy has no stand-in for it.",
    "remove it, or run Istio's proxy",
  ),
  'ingress-not-served': code('An Ingress gets no routes, because of its class or its gateway.'),
  'ingress-default-classes': code('Several IngressClasses are marked as the default. The newest wins.'),
  'ingress-unsupported': code(
    'An annotation, a backend or a path of an Ingress asks for something that will not happen.',
  ),
  'ingress-refuses': code('An annotation may guard access and cannot be applied, so the paths behind it answer 403.'),
  'bad-expression': code(
    "One of Mixer's expressions cannot be parsed, or its types do not fit.",
    'correct it at that character',
  ),
  'custom-adapter': code('A handler names an adapter that is not built in.', 'load it with --adapter'),
  'mixer-needs-subject': code('A file of Mixer 0.1 names no service, so it cannot be applied as it is.'),
  'mixer-reference': code(
    "One of Mixer's objects names another that is missing, or that does not fit.",
    'correct the name, or add the object',
  ),
  'mixer-fault': code("One of Mixer's adapters failed, or cannot reach its list or its store.", 'mend what it names'),
  'bad-jwks': code("A token issuer's key set has no key.", 'give it a JSON Web Key Set'),
  internal: code('glassmesh failed on an object in a way that it should not.', 'report it, with that object'),
  'unrendered-template': code(
    'A Helm template or a kustomization has not been rendered.',
    'pass the output of helm template, not the chart',
  ),
  'duplicate-key': code('A mapping has the same key twice.', 'keep one of the two'),
  'duplicate-object': code(
    'An object is defined twice, and the later one replaces the earlier.',
    'remove or rename one of the two',
  ),
  'unknown-kind': code("An object's kind does not exist in its API group.", 'correct kind or apiVersion'),
  'unknown-version': code("An object's apiVersion is not served for its kind.", 'use a version that is served'),
  'unknown-field': code('A field does not exist at that place.', 'correct its name or its indentation, or remove it'),
  'missing-field': code('A required field is absent.', 'add it'),
  'invalid-value': code(
    "A value is one that the API server or Istio's webhook refuses, so the whole object is left out.",
    'give the field a value of the form that the message states',
  ),
  'duplicate-value': code('A list has a value twice, or one that another covers.', 'keep one of the two'),
  'conflicting-fields': code('Two fields cannot be set together.', 'keep one of the two'),
  'doubtful-value': code('Istio takes a value, but warns of it.', 'change or remove the value, unless it is meant'),
  'no-effect': code(
    'A field is accepted, and has no effect where it stands.',
    'remove it, or move it to where it is read',
  ),
  deprecated: code('A name, field or type belongs to an older release.', 'use its successor'),
  'invalid-health-check': code("A DestinationRule's health check annotation cannot be used.", 'correct the annotation'),
  'not-implemented': code(
    'glassmesh accepts a kind or field, and does not act on it.',
    'do not rely on it here: nothing that it would do is served or analyzed',
  ),
  'not-in-istio': code(
    'The input relies on something that glassmesh does and Istio 1.29 does not.',
    'remove it or write it another way if the file must work with istiod',
  ),
  implied: code('A pod or a gateway is assumed, because the input needs it and does not have it.'),
  'pod-name-taken': code(
    'A workload stands for a pod of its own name, and another pod has that name.',
    'rename one of the two',
  ),
  'istiod-panics': code(
    'istiod would panic while it applies this patch, and skip other patches.',
    "name the target filter in the match, and give the value exactly that filter's @type",
  ),
  'istiod-leaks': code(
    'With istiod, this patch would reach config or proxies that it does not match.',
    'replace the target whole, or give the patch an EnvoyFilter of its own',
  ),
  'traffic-refused': code(
    'An object that may authenticate requests has no valid version, so the traffic that it would have seen is refused.',
    'mend the object, or annotate it glassmesh/optional: "true"',
  ),
  'rejected-by-envoy': code(
    'Envoy itself rejected the config that an object makes.',
    "correct what Envoy's message names",
  ),
  'bad-address': code(
    'An address is not an IP address where Envoy needs one.',
    'use an IP address, or a cluster type that resolves names',
  ),
  'bad-chain-match': code("A filter chain's match is one that Envoy refuses.", 'correct filter_chain_match'),
  'bad-cluster': code(
    "A cluster's type does not fit its other settings.",
    'make its type, load balancer and endpoints agree',
  ),
  'bad-format': code("A header's value has a % that starts no command.", 'write %% for a percent sign'),
  'crashes-envoy': code(
    "A gRPC service's initial_metadata has a value that Envoy accepts, and crashes on at the first call.",
    'write %% for a percent sign, and use a command such as %REQ(NAME)% in place of %CEL%',
  ),
  'jwks-unavailable': code(
    "A token issuer's keys cannot be fetched. The last ones stay in force; with none, its tokens are refused.",
    'mend the address, or write the keys in jwks',
  ),
  'bad-lua': code(
    'A Lua script does not compile, so Envoy rejects the listener or the routes that hold it.',
    'correct the script at that line, counted from its own start; every function, if and loop needs an end',
  ),
  'bad-regex': code("A regex is not in RE2's syntax.", 'write it without lookarounds and backreferences'),
  'regex-too-large': code(
    "A regex compiles to a program over Envoy's limit.",
    'shorten it, or lower its repeat counts',
  ),
  'bad-typed-struct': code(
    "Envoy cannot read a TypedStruct's value as its type.",
    'write the value as strict proto JSON, with durations in seconds',
  ),
  'bad-weights': code(
    "The weights of a route's destinations add up to 0, or to too much.",
    'give at least one a positive weight',
  ),
  'body-too-large': code(
    "A direct response's body is over the route configuration's limit.",
    'shorten it, or raise max_direct_response_body_size_bytes',
  ),
  'duplicate-address': code(
    'Two listeners have the same address.',
    'use another port, or patch the listener that is there',
  ),
  'duplicate-chain-match': code(
    'Two filter chains of a listener have the same match.',
    'give one a different filter_chain_match, or patch the chain that is there',
  ),
  'duplicate-domain': code(
    'A domain is twice in one route configuration.',
    'keep it in one virtual host: patch the one that is there, rather than adding another',
  ),
  'duplicate-name': code(
    'Two listeners, clusters or extension configs have the same name.',
    'rename one, or MERGE into the one that is there',
  ),
  'duplicate-upgrade': code(
    'An upgrade type is configured twice.',
    'set upgrade_configs on the route, or REPLACE the filter',
  ),
  'empty-type': code(
    'An extension has no typed config, and Envoy finds extensions by type.',
    'add a typed_config with its "@type"',
  ),
  'unknown-type': code(
    'The proxy has no extension of that type for that place.',
    'correct "@type" or applyTo, or run an Envoy that has the extension',
  ),
  'wrong-type': code('A value is of another type than its place takes.', 'give it the type that the message names'),
  'field-rule': code(
    "A field breaks one of Envoy's rules: it is required, or out of range.",
    'set the field as the message says',
  ),
  'removed-field': code('A field is one that Envoy no longer takes.', 'use its successor'),
  'filter-order': code(
    'A filter chain does not end with exactly one terminal filter.',
    'keep the router or the TCP proxy last, and use INSERT_BEFORE on it',
  ),
  'no-filter-chain': code('A listener has no filter chain.', 'give it one, or remove the whole listener'),
  'protected-header': code(
    'A route adds or removes host or a pseudo-header.',
    'use a rewrite of the authority or the path instead',
  ),
};
