import { type Call, parseCall } from '../../inspect/trace/request.ts';
import type { Trace } from '../../inspect/trace/trace.ts';
import { fetchJson } from '../input/remote.ts';
import type { InputOptions } from '../options.ts';
import { printDiagnostics } from '../output/diagnostics.ts';
import { printJson, write } from '../output/output.ts';
import { formatTrace } from './trace-text.ts';

interface TraceOptions extends InputOptions {
  readonly from?: string;
  readonly request?: string;
  readonly header?: string[];
  readonly output: 'text' | 'json';
}

async function traceLocally(call: Call, options: TraceOptions): Promise<Trace> {
  const [{ loadSource }, { findOrigin }, { trace }, { meshSurroundings }, { dumpSurroundings }] = await Promise.all([
    import('../input/load-source.ts'),
    import('../../inspect/find-origin.ts'),
    import('../../inspect/trace/trace.ts'),
    import('../../inspect/trace/mesh-surroundings.ts'),
    import('../../inspect/trace/dump-surroundings.ts'),
  ]);
  const { source, inputs, dumps } = await loadSource(options, { mode: 'recording' });
  const proxies = source.proxies();
  const world = dumps.length ? dumpSurroundings(source) : meshSurroundings(source, proxies);
  return trace(
    world,
    findOrigin(proxies, options.from, options.namespace),
    call,
    (each) => inputs.locate(each),
    new Date(),
  );
}

export async function run([url = '']: string[], options: TraceOptions): Promise<number> {
  const { server, from, namespace, request: method, header: headers } = options;
  const call = parseCall({ url, method, headers });
  const { diagnostics, ...result } = await (server
    ? fetchJson<Trace>(server, 'trace', { from, namespace, url, method, headers: headers?.join('\n') })
    : traceLocally(call, options));
  printDiagnostics(diagnostics);
  await (options.output === 'json' ? printJson(result) : write(formatTrace(result)));
  return 0;
}
