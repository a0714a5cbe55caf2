import { printJson, write } from '../output/output.ts';
import { tuneForOneRun } from '../tune-runtime.ts';
import { formatReview } from './diff-markdown.ts';
import { type DiffOptions, loadDifference } from './diff-sides.ts';
import { formatDifference } from './diff-text.ts';

export async function run(_operands: string[], options: DiffOptions): Promise<number> {
  tuneForOneRun();
  const difference = await loadDifference(options);
  if (options.output === 'json') await printJson(difference);
  else await write(options.output === 'text' ? formatDifference(difference) : formatReview(difference, options));
  return difference.groups.length ? 1 : 0;
}
