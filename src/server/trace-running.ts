import type { Diagnostic } from '../base/diagnostic.ts';
import type { Compiler } from '../compile/compiler.ts';
import { findOrigin } from '../inspect/find-origin.ts';
import { replay } from '../inspect/replay.ts';
import { meshSurroundings } from '../inspect/trace/mesh-surroundings.ts';
import { parseCall } from '../inspect/trace/request.ts';
import { type Trace, trace } from '../inspect/trace/trace.ts';
import { knownProxies } from './inspection.ts';

/** `headers` has one on each line. */
export function traceRunning(
  compiler: Compiler,
  { from, namespace, url = '', method, headers }: Readonly<Record<string, string>>,
  locate: (diagnostic: Diagnostic) => Diagnostic,
  replayed = (): Compiler => replay(compiler),
): Trace {
  const call = parseCall({ url, method, headers: headers?.split('\n') });
  const proxies = knownProxies(compiler);
  const origin = findOrigin(proxies, from, namespace);
  return trace(meshSurroundings(replayed(), proxies), origin, call, locate, new Date());
}
