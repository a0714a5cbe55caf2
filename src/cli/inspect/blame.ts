import { ask } from '../input/ask.ts';
import type { InputOptions } from '../options.ts';
import { printDiagnostics } from '../output/diagnostics.ts';
import { printJson, write } from '../output/output.ts';
import { formatBlamedResource } from './blame-text.ts';

interface BlameOptions extends InputOptions {
  readonly field?: string;
  readonly object?: string;
  readonly defaults: boolean;
  readonly output: 'text' | 'json';
}

export async function run([proxy, type, name]: string[], options: BlameOptions): Promise<number> {
  const { field, object, namespace } = options;
  const question = { proxy, type, name, field, object, namespace, defaults: options.defaults ? undefined : 'hide' };
  const { diagnostics, ...blame } = await ask(
    options,
    'blame',
    question,
    () => import('../../inspect/answers/blame.ts'),
  );
  printDiagnostics(diagnostics);
  if (options.output === 'json') await printJson(blame);
  else if (!blame.resources.length) await write(`No field of ${blame.proxy} fits.\n`);
  else for (const [at, each] of blame.resources.entries()) await write((at ? '\n' : '') + formatBlamedResource(each));
  return 0;
}
