import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { connect as secure } from 'node:tls';
import type { Dial } from './dial.ts';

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

async function bodyOf(response: IncomingMessage, mostBytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > mostBytes) throw new Error(`the answer is longer than ${mostBytes} bytes`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** Where one answer points to. What began under TLS stays under it. */
export function onward(from: URL, to: string): URL {
  const url = new URL(to, from);
  if (from.protocol === 'https:' && url.protocol === 'http:') throw new Error('it leads from https to http');
  return url;
}

export async function download(first: URL, dial: Dial, signal: AbortSignal, mostBytes: number): Promise<string> {
  for (let [url, redirects] = [first, 0]; redirects <= MOST_REDIRECTS; redirects++) {
    const response = await ask(url, dial, signal);
    const { statusCode = 0, headers } = response;
    if (statusCode >= 200 && statusCode < 300) return bodyOf(response, mostBytes);
    if (statusCode >= 400 || !headers.location) throw new Error(`the answer has status ${statusCode}`);
    url = onward(url, headers.location);
  }
  throw new Error(`it redirects more than ${MOST_REDIRECTS} times`);
}

export async function withDeadline<Result>(
  timeoutMs: number,
  work: (signal: AbortSignal) => Promise<Result>,
  stop?: AbortSignal,
): Promise<Result> {
  const ending = new AbortController();
  const end = (): void => ending.abort();
  const timer = setTimeout(end, timeoutMs);
  stop?.addEventListener('abort', end);
  const late = new Promise<never>((_, reject) =>
    ending.signal.addEventListener('abort', () => reject(new Error(`there was no answer in ${timeoutMs / 1000} s`))),
  );
  try {
    return await Promise.race([late, work(ending.signal)]);
  } finally {
    clearTimeout(timer);
    stop?.removeEventListener('abort', end);
    end();
  }
}
