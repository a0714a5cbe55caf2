import type { Answerer, Question } from '../../inspect/inspection.ts';
import type { InputOptions } from '../options.ts';
import { fetchJson } from './remote.ts';

/** Asks `--server` at `path`, or else gets the same answer from the files of `-f`. */
export async function ask<Answer>(
  options: InputOptions,
  path: string,
  question: Question,
  load: () => Promise<Answerer<Answer>>,
): Promise<Answer> {
  if (options.server) return fetchJson(options.server, path, question);
  const [{ loadSource }, { modeFor, answer }] = await Promise.all([import('./load-source.ts'), load()]);
  const { source, inputs } = await loadSource(options, { mode: modeFor(question) });
  return answer({ source, proxies: source.proxies(), place: inputs.place, locate: inputs.locate }, question);
}
