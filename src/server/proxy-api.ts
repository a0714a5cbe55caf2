// The part of the admin API that talks to the proxies themselves.

import { Hono, type HonoRequest } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { HostPort } from '../base/address.ts';
import { GlassmeshError } from '../base/error.ts';
import type { Compiler } from '../compile/compiler.ts';
import { isObject } from '../envoy/json.ts';
import { redact } from '../envoy/redact.ts';
import { readConfigDump } from '../sources/config-dump.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { type EnvoyAdmin, LogLevels, type LogRequest } from './log-levels.ts';
import { expectedBootstrap } from './shown-bootstrap.ts';

export interface ProxyAccess {
  readonly compiler: Compiler;
  xds(): HostPort;
  /** For a proxy that this process runs. */
  envoyAdmin?(id: string): EnvoyAdmin | undefined;
}

const LARGEST_BODY = 16_384;

/** A page of another origin cannot send JSON without asking first, and nothing here answers that question. */
async function logRequestOf(request: HonoRequest): Promise<LogRequest> {
  const isJson = request.header('content-type')?.split(';')[0] === 'application/json';
  const body: unknown = isJson ? await request.json().catch(() => undefined) : undefined;
  if (!isObject(body)) throw new GlassmeshError('bad-request', 'the body must be an object, sent as application/json');
  const text = (value: unknown): string | undefined => (value === undefined ? undefined : String(value));
  return { level: text(body.level), duration: text(body.duration), reset: body.reset === true };
}

export function proxyApi(
  { compiler, xds, envoyAdmin }: ProxyAccess,
  proxyOf: (request: HonoRequest) => ProxyIdentity,
): Hono {
  const levels = new LogLevels();
  const tooLarge = (): never => {
    throw new GlassmeshError('bad-request', `the body is over ${LARGEST_BODY} bytes`);
  };
  return new Hono()
    .get('/bootstrap', async (context) => {
      const identity = proxyOf(context.req);
      const dump = await envoyAdmin?.(identity.id)?.('GET', '/config_dump?mask=bootstrap');
      const bootstrap = dump
        ? redact(readConfigDump(identity.id, dump).bootstrap())
        : expectedBootstrap(compiler, identity, xds());
      return context.json(bootstrap as object);
    })
    .post('/log', bodyLimit({ maxSize: LARGEST_BODY, onError: tooLarge }), async (context) => {
      const request = await logRequestOf(context.req);
      const { id } = proxyOf(context.req);
      const admin = envoyAdmin?.(id);
      if (!admin) {
        throw new GlassmeshError('not-run-here', `this server does not run ${id}, so it cannot reach its log levels`, {
          help: "only `up` can. On that Envoy's machine, or after `kubectl port-forward POD 15000`, run: curl -X POST 'localhost:15000/logging?level=debug'",
        });
      }
      return context.json(await levels.change(id, admin, request));
    });
}
