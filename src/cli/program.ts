import { Argument, Command, Option } from 'commander';
import { withAgentOptions, withCaptureOptions, withKubeInjectOptions } from './agent/agent-options.ts';
import { withAnalyzeOptions } from './analyze/analyze-options.ts';
import { addCompletion } from './completion/command.ts';
import { withDashboardOptions } from './dashboard/dashboard-options.ts';
import { withDiffOptions } from './diff/diff-options.ts';
import { arrangeHelp } from './help.ts';
import {
  withBlameOptions,
  withDescribeOptions,
  withExplainOptions,
  withHistoryOptions,
  withSchemaOptions,
  withTraceOptions,
} from './inspect/inspect-options.ts';
import { withMixerOptions, withRuleCreateOptions } from './mixer/mixer-options.ts';
import { contextOption, outputOption, serverOption, withFiles, withInput } from './options.ts';
import { withProfileOptions, withTestOptions } from './prove/prove-options.ts';
import { addProxyConfig } from './proxy-config/proxy-config-command.ts';
import { withServeOptions } from './serve/serve-options.ts';
import { explainSlips } from './slips.ts';
import { withUpOptions } from './up/up-options.ts';
import { versionLine } from './version.ts';

interface CommandModule<Options> {
  /** Resolves to the exit status. */
  run(operands: string[], options: Options): Promise<number>;
}

/** A command's code is imported only when it runs, so that each command pays for nothing but itself. */
function lazily<Options>(load: () => Promise<CommandModule<Options>>): (this: Command) => Promise<void> {
  return async function () {
    process.exitCode = await (await load()).run(this.args, this.opts() as Options);
  };
}

export const program = new Command('glassmesh')
  .description('An Istio-compatible service mesh on real Envoy that shows what each line of config did')
  .showHelpAfterError('(add --help for usage)')
  .version(versionLine, '--version', 'print the version')
  .exitOverride();

withUpOptions(program.command('up'))
  .description('run the whole mesh on this machine, following the files as they change')
  .action(lazily(() => import('./up/up.ts')));

withAnalyzeOptions(program.command('analyze'))
  .description('find what will not work as written, with the line and the fix')
  .action(lazily(() => import('./analyze/analyze.ts')));

withExplainOptions(program.command('explain'))
  .description('show what an object or each EnvoyFilter patch did, and why not')
  .action(lazily(() => import('./inspect/explain.ts')));

withBlameOptions(program.command('blame'))
  .description("show a proxy's config with the line, or the default, behind each field")
  .action(lazily(() => import('./inspect/blame.ts')));

withDescribeOptions(program.command('describe'))
  .description("show all that applies to one workload, or the mesh's EnvoyFilters in order")
  .action(lazily(() => import('./inspect/describe.ts')));

withTraceOptions(program.command('trace'))
  .description("follow a request through the proxies' config, with the line behind each step")
  .action(lazily(() => import('./inspect/trace.ts')));

withDiffOptions(program.command('diff'))
  .description('show what a change to the files does to each proxy, and which connections it drains')
  .action(lazily(() => import('./diff/diff.ts')));

withDashboardOptions(program.command('dashboard'))
  .description('serve a web page that shows the mesh, and follows it as it changes')
  .action(lazily(() => import('./dashboard/dashboard.ts')));

withTestOptions(program.command('test'))
  .description('run your tests of config, requests and cost on real Envoy, with no cluster')
  .action(lazily(() => import('./prove/test.ts')));

withProfileOptions(program.command('profile'))
  .description('measure the CPU, latency and memory that each EnvoyFilter adds')
  .action(lazily(() => import('./prove/profile.ts')));

withFiles(program.command('migrate'))
  .description("rewrite Ingresses with their annotations, and early Istio's routing, as today's Istio objects")
  .option('--out <file>', 'write the objects to this new file, not to standard output')
  .addOption(outputOption('text', 'json', 'yaml'))
  .action(lazily(() => import('./migrate/migrate.ts')));

withServeOptions(program.command('serve'))
  .description('run the control plane alone, following files or a cluster as they change')
  .action(lazily(() => import('./serve/serve.ts')));

withKubeInjectOptions(program.command('kube-inject'))
  .description('print manifests with a proxy added to each pod, as the webhook would add it')
  .action(lazily(() => import('./agent/kube-inject.ts')));

const agent = program.command('agent').description('run one Envoy beside a workload, in a pod or on a VM');

withAgentOptions(agent.command('run', { isDefault: true }))
  .description('get a certificate and a bootstrap from the control plane, and keep Envoy running')
  .addArgument(new Argument('[role]', 'the control plane reads this from the Pod').choices(['sidecar', 'router']))
  .action(lazily(() => import('./agent/agent.ts')));

withCaptureOptions(agent.command('capture'))
  .description("send this network namespace's TCP traffic through Envoy")
  .action(lazily(() => import('./agent/agent-capture.ts')));

agent
  .command('drain')
  .description("ask the running agent to send Envoy's clients elsewhere")
  .action(lazily(async () => (await import('./agent/agent-hooks.ts')).drain));

agent
  .command('wait')
  .description('wait until the running agent is ready, for a minute at most')
  .action(lazily(async () => (await import('./agent/agent-hooks.ts')).wait));

const mixer = program
  .command('mixer')
  .description("run Mixer's checks, quotas and reports, or convert its first rules");

withMixerOptions(mixer.command('run', { isDefault: true }))
  .description('run one replica, following a control plane')
  .action(lazily(() => import('./mixer/mixer.ts')));

withRuleCreateOptions(mixer.command('rule').description("work with Mixer 0.1's files of rules").command('create'))
  .description('print such a file as objects that name their subject')
  .action(lazily(() => import('./mixer/mixer-rule.ts')));

withFiles(program.command('bootstrap'))
  .description('write the file with which an Envoy joins a `serve` as one of its proxies')
  .argument('<proxy>', 'POD.NAMESPACE, POD, deploy/NAME or a unique prefix')
  .requiredOption('--state-dir <folder>', 'the state folder of `serve`')
  .requiredOption('--out <file>', 'where to write it; it holds a key')
  .option('--xds <host:port>', 'where the proxy finds the control plane (default: where `serve` listens)')
  .addOption(
    new Option('--xds-form <form>', 'delta, or state of the world').choices(['delta', 'sotw']).default('delta'),
  )
  .option('--envoy-admin <host:port>', "the loopback address of Envoy's admin interface", '127.0.0.1:15000')
  .action(lazily(() => import('./serve/bootstrap.ts')));

withInput(program.command('render'))
  .description("print every proxy's config")
  .argument('[proxy...]', 'only these proxies')
  .addOption(outputOption('json', 'yaml'))
  .action(lazily(() => import('./render.ts')));

addProxyConfig(program);

program
  .command('proxy-status')
  .alias('ps')
  .description('show which proxies are connected, synced or rejecting')
  .argument('[proxy]', 'only this proxy')
  .addOption(serverOption().makeOptionMandatory())
  .option('-n, --namespace <name>', 'only the proxies of this namespace')
  .addOption(outputOption('short', 'json', 'yaml'))
  .action(lazily(() => import('./proxy-status.ts')));

withHistoryOptions(program.command('history'))
  .description("show a running mesh's latest changes and their effects")
  .action(lazily(() => import('./inspect/history.ts')));

withSchemaOptions(program.command('schema'))
  .description('look up an Envoy or Istio type, or print a JSON Schema for editors')
  .action(lazily(() => import('./inspect/schema.ts')));

program
  .command('snapshot')
  .description("write a cluster's mesh inputs as manifests, without secrets or containers' environment")
  .requiredOption('--kubeconfig <file>', 'the cluster, which is only read')
  .addOption(contextOption())
  .option('--out <file>', 'where to write them (default: standard output)')
  .action(lazily(() => import('./snapshot.ts')));

program
  .command('version')
  .description('print the version')
  .addOption(outputOption('short', 'json'))
  .action(lazily(() => import('./version.ts')));

addCompletion(program);
arrangeHelp(program);
explainSlips(program);
