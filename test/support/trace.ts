import { Compiler } from '../../src/compile/compiler.ts';
import { findOrigin } from '../../src/inspect/find-origin.ts';
import { meshSurroundings } from '../../src/inspect/trace/mesh-surroundings.ts';
import { parseCall } from '../../src/inspect/trace/request.ts';
import { trace } from '../../src/inspect/trace/trace.ts';
import { readText } from '../../src/sources/texts.ts';
import { type Manifest, toYaml } from './manifests.ts';

/** Traces requests through some manifests, as `trace -f input.yaml` would. */
export function tracer(manifest: Manifest, target: 'glassmesh' | 'istio' = 'glassmesh') {
  const text = toYaml(manifest);
  const inputs = readText(text, { target });
  const refusal = inputs.diagnostics().find(({ severity }) => severity === 'error');
  if (refusal) throw new Error(`${refusal.object}: ${refusal.message}`);
  const compiler = new Compiler({ target, mode: 'recording' });
  compiler.apply(inputs.changes);
  const world = meshSurroundings(compiler, compiler.proxies());
  return (from: string, url: string, { method = 'GET', headers = {} } = {}) => {
    const lines = Object.entries(headers).flatMap(([name, values]) =>
      [values].flat().map((each) => `${name}: ${each}`),
    );
    const call = parseCall({ url, method, headers: lines });
    const result = trace(world, findOrigin(compiler.proxies(), from), call, (each) => inputs.locate(each), new Date());
    /** The first step whose message has this text, with the line of the input that it names. */
    const step = (words: string) => {
      const found = result.steps.find(({ message }) => message.includes(words));
      if (!found) throw new Error(`no step says "${words}":\n${result.steps.map(({ message }) => message).join('\n')}`);
      return { ...found, source: found.line && text.split('\n')[found.line - 1].trim() };
    };
    return { ...result, ...result.outcome, step, compiler };
  };
}
