import type { FileContent } from './file-version.ts';
import { type InputOptions, InputSet, type Inputs } from './input-set.ts';

/** The first load of some files. */
export function load(set: InputSet, contents: readonly FileContent[]): Inputs {
  const versions = new Map(contents.map((content) => [content.name, set.read(content)]));
  return set.view(set.apply(versions, [...versions.keys()]).changes);
}

/** The inputs in a text that is already at hand. */
export function readText(text: string, options: Partial<InputOptions> = {}): Inputs {
  return load(new InputSet({ ...options, target: options.target ?? 'glassmesh' }), [{ name: 'input.yaml', text }]);
}
