import type { Handler, Hono, HonoRequest } from 'hono';
import type { Registry } from 'prom-client';
import type { Diagnostic } from '../base/diagnostic.ts';
import type { PlaceOrigin } from '../base/origin.ts';
import { redact } from '../envoy/redact.ts';
import type { SecretSummary } from '../identity/summary.ts';
import { findProxy } from '../inspect/find-proxy.ts';
import type { Answerer } from '../inspect/inspection.ts';
import { renderConfig } from '../inspect/rendering.ts';
import { replay } from '../inspect/replay.ts';
import type { Inputs } from '../sources/files.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import type { ProxyStatus } from '../xds/status.ts';
import type { ChangeLog } from './change-log.ts';
import type { ProfileInput } from './dashboard/profiler.ts';
import { describeSecrets, inspectionOf, knownProxies } from './inspection.ts';
import { localApp } from './local-app.ts';
import { type ProxyAccess, proxyApi } from './proxy-api.ts';
import { reportsOn } from './proxy-reports.ts';
import { allRegistrations, registration } from './registration.ts';
import { runningMesh } from './running-mesh.ts';
import { traceRunning } from './trace-running.ts';

export interface AdminSubject extends ProxyAccess, Pick<Inputs, 'documentAt' | 'edition'> {
  /** What is answering. `files` and `cluster` have no proxies connected. */
  readonly mode: 'up' | 'serve' | 'files' | 'cluster';
  readonly place: PlaceOrigin;
  /** Only where the input's Lua runs anyway. */
  readonly profileInput?: ProfileInput;
  /** Why what it shows may be out of date. */
  trouble?(): string | undefined;
  readonly history: Pick<ChangeLog, 'entries' | 'recorded'>;
  readonly metrics: Registry;
  locate(diagnostic: Diagnostic): Diagnostic;
  /** What reading the input found. */
  diagnostics(): readonly Diagnostic[];
  statuses(): ProxyStatus[];
  secretsOf(id: string): SecretSummary[];
}

/** Nothing in it has a key, and all that it can change is a log level. Under `up` it can also start a `profile`. */
export function adminApi(subject: AdminSubject): Hono {
  const { compiler, diagnostics, metrics, locate, history, statuses, secretsOf } = subject;
  const proxyOf = (request: HonoRequest): ProxyIdentity =>
    findProxy(knownProxies(compiler), request.query('proxy') ?? '', request.query('namespace'));
  const answering =
    (load: () => Promise<Answerer<object>>): Handler =>
    async (context) => {
      const { modeFor, answer } = await load();
      const question = context.req.query();
      return context.json(answer(inspectionOf(subject, replay(compiler, modeFor(question))), question));
    };

  // It is loaded when a page first asks, so that a server starts no later for having it.
  let dashboard: Promise<Hono> | undefined;
  return localApp()
    .get('/metrics', async (context) =>
      context.body(await metrics.metrics(), 200, { 'content-type': metrics.contentType }),
    )
    .get('/api/v1/proxies', (context) => {
      const proxies = context.req.query('proxy') === undefined ? knownProxies(compiler) : [proxyOf(context.req)];
      return context.json(proxies.map(({ id }) => id));
    })
    .get('/api/v1/status', (context) => {
      const wanted = context.req.query('proxy') === undefined ? undefined : proxyOf(context.req).id;
      const shown = statuses().filter(({ id }) => wanted === undefined || id === wanted);
      return context.json(redact(reportsOn(shown, subject)) as object);
    })
    .get('/api/v1/config', (context) =>
      context.json(renderConfig(redact(compiler.compile(proxyOf(context.req)).meshConfig)) as object),
    )
    .get('/api/v1/secrets', (context) => {
      const proxy = proxyOf(context.req);
      return context.json(describeSecrets(compiler.db, proxy, compiler.compile(proxy).meshConfig, secretsOf(proxy.id)));
    })
    .get(
      '/api/v1/blame',
      answering(() => import('../inspect/answers/blame.ts')),
    )
    .get(
      '/api/v1/describe',
      answering(() => import('../inspect/answers/describe.ts')),
    )
    .get(
      '/api/v1/explain',
      answering(() => import('../inspect/answers/explain.ts')),
    )
    .get('/v1/registration', (context) => context.json(allRegistrations(compiler.db) as object))
    .get('/v1/registration/:key{.+}', (context) =>
      context.json(registration(compiler.db, context.req.param('key')) as object),
    )
    .get('/api/v1/history', (context) => context.json(history.entries as object))
    .route('/api/v1', proxyApi(subject, proxyOf))
    .get('/api/v1/trace', (context) => context.json(traceRunning(compiler, context.req.query(), locate) as object))
    .get('/api/v1/configs', (context) => context.json(runningMesh(compiler) as object))
    .get('/api/v1/analyze', async (context) => {
      const { analyze } = await import('../inspect/analyze/analyze.ts');
      const { proxyVersion, namePatterns } = context.req.query();
      const options = { proxyVersion, namePatterns: namePatterns?.split('\n') };
      return context.json(analyze(compiler, knownProxies(compiler), { diagnostics, locate }, options) as object);
    })
    .all('*', async (context) => {
      dashboard ??= import('./dashboard/api.ts').then(({ dashboardApi }) => dashboardApi(subject));
      return (await dashboard).fetch(context.req.raw);
    });
}
