// Files to inspect, and the text of the line that a place names.
import { Compiler } from '../../src/compile/compiler.ts';
import { InputSet } from '../../src/sources/input-set.ts';
import { load } from '../../src/sources/texts.ts';
import { type Manifest, toYaml } from './manifests.ts';

export function inspecting(files: Record<string, Manifest>, target = 'glassmesh') {
  const texts = Object.fromEntries(Object.entries(files).map(([name, manifest]) => [name, toYaml(manifest)]));
  const contents = Object.entries(texts).map(([name, text]) => ({ name, text }));
  return {
    /** The answer of one of the modules in src/server/answers, and the compiler that gave it. */
    ask({ modeFor, answer }, question = {}) {
      const { changes, place, locate } = load(new InputSet({ target }), contents);
      const source = new Compiler({ target, mode: modeFor(question) });
      source.apply(changes);
      return { ...answer({ source, proxies: source.proxies(), place, locate }, question), runs: source.db.runs };
    },
    lineAt: ({ file, line }) => texts[file].split('\n')[line - 1].trim(),
  };
}
