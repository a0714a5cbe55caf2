import type { ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { KubeApi } from '../../src/sources/kubernetes/api.ts';
import { startBackend } from './backend.ts';

export interface Call {
  method: string;
  path: string;
  query: Record<string, string>;
  body: unknown;
  response: ServerResponse;
  reply(status: number, body: object, headers?: object): void;
}

/** An API server that does only what a test tells it to, for what a real one cannot be made to do on cue. */
export async function scriptedApi(handle?: (call: Call) => void) {
  const calls: Call[] = [];
  const backend = await startBackend(async (request, response) => {
    const { pathname: path, searchParams } = new URL(request.url, 'http://api');
    const reply = (status, body, headers = {}) => void response.writeHead(status, headers).end(JSON.stringify(body));
    const body = JSON.parse((await text(request)) || 'null');
    calls.push({ method: request.method, path, query: Object.fromEntries(searchParams), body, response, reply });
    handle?.(calls.at(-1));
  });
  onTestFinished(backend.close);
  return { api: new KubeApi({ server: new URL(`http://${backend.address}`), credentials: () => ({}) }), calls };
}

export const stored = (name: string, resourceVersion: string, rest: object = {}, uid = name) => ({
  ...rest,
  metadata: { name, namespace: 'default', uid, resourceVersion },
});

export const page = (resourceVersion: string, items: object[], next?: string) => ({
  metadata: { resourceVersion, continue: next },
  items,
});

export const event = (type: string, object: object) => `${JSON.stringify({ type, object })}\n`;
