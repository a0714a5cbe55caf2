#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { GlassmeshError } from '../base/error.ts';
import { outputOption, withFiles, withInput } from './options.ts';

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
  .exitOverride();

withFiles(program.command('up')).description('run the whole mesh on this machine, following the files as they change');
// .action(lazily(() => import('./up.ts')));

withInput(program.command('explain'))
  .description('show what each EnvoyFilter patch did, and why not')
  .addOption(outputOption('text', 'json'));
// .action(lazily(() => import('./explain.ts')));

program
  .command('version')
  .description('print the version')
  .addOption(outputOption('short', 'json'))
  .action(lazily(() => import('./version.ts')));

// A reader such as `head` has seen enough.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : COULD_NOT_RUN));
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode && COULD_NOT_RUN);
  if (error instanceof GlassmeshError) (await import('./diagnostics.ts')).printDiagnostics([error.diagnostic]);
  else console.error('glassmesh failed in a way that it should not. Please report this:\n', error);
  process.exitCode = COULD_NOT_RUN;
}
