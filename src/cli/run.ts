import { CommanderError } from 'commander';
import { GlassmeshError } from '../base/error.ts';
import { reasonOf } from '../base/system-error.ts';
import { program } from './program.ts';

const COULD_NOT_RUN = 2;

// A reader such as `head` has seen enough.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') process.exit(0);
  console.error(`error[cannot-write]: cannot write to standard output: ${reasonOf(error)}`);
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
  if (error instanceof GlassmeshError) (await import('./output/diagnostics.ts')).printDiagnostics([error.diagnostic]);
  else console.error('glassmesh failed in a way that it should not. Please report this:\n', error);
  process.exitCode = COULD_NOT_RUN;
}
