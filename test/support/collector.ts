import { createServer as createHttp2Server } from 'node:http2';
import { buffer } from 'node:stream/consumers';
import { listenOnLoopback } from '../../src/local/sockets.ts';
import { valuesOf, WireMessage } from '../../src/xds/wire.ts';
import { startBackend } from './backend.ts';

export interface Span {
  service: string;
  traceId: string;
  id: string;
  parentId?: string;
  tags: Record<string, string>;
}

const within = (bytes: Buffer, ...path: number[]) =>
  path.reduce((all, number) => all.flatMap((each) => valuesOf(each, number)), [bytes]);

/** The string values among OpenTelemetry's key-value pairs. */
const attributes = (pairs: Buffer[]) =>
  Object.fromEntries(pairs.map((pair) => [new WireMessage(pair).text(1), String(within(pair, 2, 1)[0])]));

function otlpSpans(exported: Buffer): Span[] {
  return within(exported, 1).flatMap((resource) =>
    within(resource, 2, 2).map((span) => {
      const [traceId, id, parentId] = [1, 2, 4].map((number) => within(span, number)[0]?.toString('hex'));
      const service = attributes(within(resource, 1, 1))['service.name'];
      return { service, traceId, id, parentId, tags: attributes(within(span, 9)) };
    }),
  );
}

/** Receives Zipkin's JSON and OTLP on `httpPort`, and OTLP spans and logs on `grpcPort`. */
export async function startCollector() {
  const spans: Span[] = [];
  const logs: { body: string; attributes: Record<string, string> }[] = [];
  const http = await startBackend(async (request, response) => {
    const body = await buffer(request);
    if (request.url === '/v1/traces') spans.push(...otlpSpans(body));
    else spans.push(...JSON.parse(String(body)).map((span) => ({ ...span, service: span.localEndpoint.serviceName })));
    response.writeHead(request.url === '/v1/traces' ? 200 : 202).end();
  });
  const grpc = createHttp2Server(async (request, response) => {
    const message = (await buffer(request)).subarray(5);
    if (request.url.includes('TraceService')) spans.push(...otlpSpans(message));
    else
      logs.push(
        ...within(message, 1, 2, 2).map((log) => ({
          body: String(within(log, 5, 1)[0]),
          attributes: attributes(within(log, 6)),
        })),
      );
    response.addTrailers({ 'grpc-status': '0' });
    response.writeHead(200, { 'content-type': 'application/grpc' }).end(Buffer.alloc(5));
  });
  return { spans, logs, httpPort: http.port, grpcPort: (await listenOnLoopback(grpc.unref())).port };
}

/** Each span as `its parent's service > its own`, sorted. A parent that is not among them is `outside`. */
export function linksOf(spans: Pick<Span, 'service' | 'id' | 'parentId'>[]) {
  const serviceOf = (id?: string) => spans.find((span) => span.id === id)?.service ?? 'outside';
  return spans.map(({ parentId, service }) => `${serviceOf(parentId)} > ${service}`).sort();
}

/** The headers of a request that is part of a sampled trace. */
export const sampledW3c = (id: string) => ({ traceparent: `00-${id}-00f067aa0ba902b7-01` });
export const sampledB3 = (id: string) => ({
  'x-b3-traceid': id,
  'x-b3-spanid': '00f067aa0ba902b7',
  'x-b3-sampled': '1',
});
