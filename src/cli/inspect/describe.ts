import { ask } from '../input/ask.ts';
import type { InputOptions } from '../options.ts';
import { printDiagnostics } from '../output/diagnostics.ts';
import { printJson, write } from '../output/output.ts';
import { formatMesh, formatWorkload } from './describe-text.ts';

interface DescribeOptions extends InputOptions {
  readonly output: 'text' | 'json';
}

export async function run(operands: string[], options: DescribeOptions): Promise<number> {
  // istioctl has `describe pod NAME`.
  const question = { proxy: operands.join('/') || undefined, namespace: options.namespace };
  const load = (): Promise<typeof import('../../inspect/answers/describe.ts')> =>
    import('../../inspect/answers/describe.ts');
  const { diagnostics, ...description } = await ask(options, 'describe', question, load);
  printDiagnostics(diagnostics);
  if (options.output === 'json') await printJson(description);
  else await write('envoyFilters' in description ? formatMesh(description) : formatWorkload(description));
  return 0;
}
