import { ask } from './ask.ts';
import { formatMesh, formatWorkload } from './describe-text.ts';
import { printDiagnostics } from './diagnostics.ts';
import type { InputOptions } from './options.ts';
import { printJson, write } from './output.ts';

interface DescribeOptions extends InputOptions {
  readonly output: 'text' | 'json';
}

export async function run(operands: string[], options: DescribeOptions): Promise<number> {
  // istioctl has `describe pod NAME`.
  const question = { proxy: operands.join('/') || undefined, namespace: options.namespace };
  const load = (): Promise<typeof import('../server/answers/describe.ts')> => import('../server/answers/describe.ts');
  const { diagnostics, ...description } = await ask(options, 'describe', question, load);
  printDiagnostics(diagnostics);
  if (options.output === 'json') await printJson(description);
  else await write('envoyFilters' in description ? formatMesh(description) : formatWorkload(description));
  return 0;
}
