import { Command, CommanderError, Option } from 'commander';
import { GlassmeshError } from '../base/error.ts';
import { withAnalyzeOptions } from './analyze-options.ts';
import { withTraceOptions } from './inspect-commands.ts';
import { certificateLifetimeOption } from './lifetime-option.ts';
import { outputOption, serverOption, withFiles, withInput } from './options.ts';
import { addProxyConfig } from './proxy-config-command.ts';
import { withUpOptions } from './up-options.ts';
import { versionLine } from './version.ts';

const COULD_NOT_RUN = 2;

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

const program = new Command('glassmesh')
  .description('An Istio-compatible service mesh on real Envoy that shows what each line of config did')
  .showHelpAfterError('(add --help for usage)')
  .version(versionLine, '--version', 'print the version')
  .exitOverride();

withUpOptions(program.command('up'))
  .description('run the whole mesh on this machine, following the files as they change')
  .action(lazily(() => import('./up.ts')));

withAnalyzeOptions(program.command('analyze'))
  .description('find what will not work as written, with the line and the fix')
  .action(lazily(() => import('./analyze.ts')));

withInput(program.command('explain'))
  .description('show what each EnvoyFilter patch did, and why not')
  .argument('[object]', 'one EnvoyFilter, as EnvoyFilter/NAMESPACE/NAME or by name; all of them if left out')
  .addOption(outputOption('text', 'json'))
  .action(lazily(() => import('./explain.ts')));

withTraceOptions(program.command('trace'))
  .description("follow a request through the proxies' config, with the line behind each step")
  .action(lazily(() => import('./trace.ts')));

withFiles(program.command('serve'))
  .description('run the control plane alone, following the files as they change')
  .option('--state-dir <folder>', 'keep the CA, the xDS address and the accepted versions here, across restarts')
  .option('--xds <host:port>', 'serve xDS over mutual TLS here (default: as last time, or a free port on 127.0.0.1)')
  .option('--plaintext-xds <host:port>', 'also serve ADS without authentication: loopback only, never secrets')
  .option('--admin <host:port>', 'serve the admin API here, on loopback only (default: a free port)')
  .addOption(certificateLifetimeOption())
  .action(lazily(() => import('./serve.ts')));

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
  .action(lazily(() => import('./bootstrap.ts')));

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

program
  .command('version')
  .description('print the version')
  .addOption(outputOption('short', 'json'))
  .action(lazily(() => import('./version.ts')));

// A reader such as `head` has seen enough.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') process.exit(0);
  console.error(`error[cannot-write]: cannot write to standard output: ${error.code}`);
  process.exit(COULD_NOT_RUN);
});
process.stderr.on('error', () => {});

// istioctl and kubectl spell a switch's value `--verbose=false`, and a short option's `-o=json`.
const args = process.argv.slice(2).flatMap((arg) => {
  if (arg.startsWith('--verbose=')) return arg === '--verbose=false' ? '--no-verbose' : '--verbose';
  return /^-[fno]=/.test(arg) ? [arg.slice(0, 2), arg.slice(3)] : arg;
});

try {
  await program.parseAsync(args, { from: 'user' });
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode && COULD_NOT_RUN);
  if (error instanceof GlassmeshError) (await import('./diagnostics.ts')).printDiagnostics([error.diagnostic]);
  else console.error('glassmesh failed in a way that it should not. Please report this:\n', error);
  process.exitCode = COULD_NOT_RUN;
}
