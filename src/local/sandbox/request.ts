import { GlassmeshError } from '../../base/error.ts';
import { redactText } from '../../envoy/redact.ts';
import { type Call, parseCall } from '../../inspect/trace/request.ts';

export interface Request {
  /** The pod that makes it, or the gateway at which it arrives from outside. */
  readonly from: string;
  readonly url: string;
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** For gRPC and WebSocket, one message. */
  readonly body?: Buffer;
  readonly http2?: boolean;
  readonly timeoutMs?: number;
  /** In PEM. Without `ca`, any server certificate will do, since it may be a stand-in. */
  readonly tls?: { readonly ca?: string; readonly cert?: string; readonly key?: string };
}

/** As much as came back. */
export interface Answer {
  status?: number;
  /** With the trailers. A header that came twice has two values. */
  readonly headers: Map<string, string[]>;
  body: Buffer;
  /** Why it is not whole. */
  failure?: { readonly kind: 'timeout' | 'closed'; readonly message: string };
  milliseconds: number;
}

export type Protocol = 'http' | 'grpc' | 'websocket' | 'tcp';

const SCHEMES: Readonly<Record<string, readonly [Protocol, isSecure: boolean]>> = {
  http: ['http', false],
  https: ['http', true],
  grpc: ['grpc', false],
  grpcs: ['grpc', true],
  ws: ['websocket', false],
  wss: ['websocket', true],
  tcp: ['tcp', false],
};

const IMPLIED_HEADERS: Readonly<Partial<Record<Protocol, Request['headers']>>> = {
  grpc: { 'content-type': 'application/grpc', te: 'trailers' },
  websocket: { connection: 'Upgrade', upgrade: 'websocket' },
};

/** The request as `trace` takes it, with the headers that its protocol implies. */
export function callOf({ url, method, headers = {}, body }: Omit<Request, 'from'>): Call & { protocol: Protocol } {
  const [, scheme = '', rest] = /^([a-z]+):\/\/([!-~]+)$/.exec(url) ?? [];
  const unusable = (): GlassmeshError =>
    new GlassmeshError('bad-url', `${JSON.stringify(redactText(url))} is not a URL that can be called`, {
      help: `write SCHEME://HOST[:PORT]/PATH in ASCII, with one of ${Object.keys(SCHEMES).join(', ')}; tcp needs a port`,
    });
  if (!Object.hasOwn(SCHEMES, scheme)) throw unusable();
  const [protocol, isSecure] = SCHEMES[scheme] as (typeof SCHEMES)[string];
  const given = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]);
  const all = Object.entries({ ...IMPLIED_HEADERS[protocol], ...Object.fromEntries(given) });
  try {
    const call = parseCall({
      url: `${protocol === 'tcp' ? 'tcp' : isSecure ? 'https' : 'http'}://${rest}`,
      method: method ?? (protocol === 'grpc' || (protocol === 'http' && body) ? 'POST' : 'GET'),
      headers: all.map(([name, value]) => `${name}: ${value}`),
    });
    return { ...call, protocol };
  } catch (error) {
    throw error instanceof GlassmeshError && error.code === 'bad-url' ? unusable() : error;
  }
}

export function describeRequest(request: Request): string {
  const { protocol, request: http } = callOf(request);
  const method = protocol === 'http' ? `${http?.headers[0]?.[1]} ` : '';
  return `${method}${redactText(request.url)} from ${request.from}`;
}
