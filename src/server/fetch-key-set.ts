import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { connect as secure } from 'node:tls';
import { usableKeys } from '../envoy/jwks.ts';
import type { KeySource } from '../mesh/key-sets.ts';
import type { Dial } from './dial.ts';

export const MOST_BYTES = 1 << 20;
const MOST_REDIRECTS = 5;
const PORTS: Readonly<Record<string, number>> = { 'http:': 80, 'https:': 443 };

async function ask(url: URL, dial: Dial, signal: AbortSignal): Promise<IncomingMessage> {
  const defaultPort = PORTS[url.protocol];
  if (!defaultPort) throw new Error(`${url.protocol} is not http or https`);
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const socket = await dial({ host, port: Number(url.port || defaultPort) });
  if (signal.aborted) socket.destroy();
  signal.throwIfAborted();
  signal.addEventListener('abort', () => socket.destroy());
  const stream = defaultPort === 80 ? socket : secure({ socket, host, servername: isIP(host) ? undefined : host });
  const request = get(url, { protocol: 'http:', defaultPort, createConnection: () => stream });
  const [response] = await once(
    request.on('error', () => {}),
    'response',
  );
  return response;
}

async function bodyOf(response: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > MOST_BYTES) throw new Error(`the answer is longer than ${MOST_BYTES} bytes`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** Where one answer points to. What began under TLS stays under it. */
function onward(from: URL, to: string): URL {
  const url = new URL(to, from);
  if (from.protocol === 'https:' && url.protocol === 'http:') throw new Error('it leads from https to http');
  return url;
}

async function download(first: URL, dial: Dial, signal: AbortSignal): Promise<string> {
  for (let [url, redirects] = [first, 0]; redirects <= MOST_REDIRECTS; redirects++) {
    const response = await ask(url, dial, signal);
    const { statusCode = 0, headers } = response;
    if (statusCode >= 200 && statusCode < 300) return bodyOf(response);
    if (statusCode >= 400 || !headers.location) throw new Error(`the answer has status ${statusCode}`);
    url = onward(url, headers.location);
  }
  throw new Error(`it redirects more than ${MOST_REDIRECTS} times`);
}

// No message quotes an answer, which a policy's author may have no right to read.
function jwksUriIn(configuration: string): string {
  try {
    return new URL(JSON.parse(configuration).jwks_uri).href;
  } catch {
    throw new Error('the answer is not an OpenID configuration with a jwks_uri');
  }
}

async function keysOf({ url, isDiscovery }: KeySource, dial: Dial, signal: AbortSignal): Promise<string> {
  const given = new URL(url);
  const place = isDiscovery ? onward(given, jwksUriIn(await download(given, dial, signal))) : given;
  const keys = usableKeys(await download(place, dial, signal));
  if (!keys.length) throw new Error('the answer is not a key set with a key that Envoy can use');
  return JSON.stringify({ keys });
}

/** A key set that Envoy will take. `timeoutMs` is for all of it: lookups, redirects and discovery. */
export async function fetchKeySet(
  source: KeySource,
  timeoutMs: number,
  dial: Dial,
  stop?: AbortSignal,
): Promise<string> {
  const ending = new AbortController();
  const end = (): void => ending.abort();
  const timer = setTimeout(end, timeoutMs);
  stop?.addEventListener('abort', end);
  const late = new Promise<never>((_, reject) =>
    ending.signal.addEventListener('abort', () => reject(new Error(`there was no answer in ${timeoutMs / 1000} s`))),
  );
  try {
    return await Promise.race([late, keysOf(source, dial, ending.signal)]);
  } finally {
    clearTimeout(timer);
    stop?.removeEventListener('abort', end);
    end();
  }
}
