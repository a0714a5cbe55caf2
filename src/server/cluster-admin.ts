// On a cluster, the admin API answers only the holder of a Kubernetes token, and only with what they may read.
import { unique } from '../base/collections.ts';
import { GlassmeshError } from '../base/error.ts';
import { findProxy } from '../inspect/find-proxy.ts';
import type { Viewer } from '../kubernetes/viewers.ts';
import { ApiError } from '../sources/kubernetes/api.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import type { ProxyReport } from './proxy-reports.ts';

export type Answer = (request: Request) => Response | Promise<Response>;

const LISTS = ['/api/v1/proxies', '/api/v1/status'];
/** Any other path may name objects of every namespace. */
const OF_PROXIES = [...LISTS, '/api/v1/config', '/api/v1/secrets'];

const refuse = (status: number, code: string, message: string, help?: string): Response =>
  Response.json({ error: { code, severity: 'error', message, help } }, { status });

function ownPart(report: ProxyReport, namespace: string): ProxyReport {
  const isOwn = (id = ''): boolean => id.includes(`/${namespace}/`);
  return {
    ...report,
    withheld: report.withheld.filter(isOwn),
    faults: report.faults.filter(({ object }) => isOwn(object)),
  };
}

async function answerInPart(
  request: Request,
  viewer: Viewer,
  all: readonly ProxyIdentity[],
  answer: Answer,
): Promise<Response> {
  const url = new URL(request.url);
  const readable = new Set<string>();
  for (const namespace of unique(all.map((proxy) => proxy.namespace)))
    if (await viewer.mayReadProxiesIn(namespace)) readable.add(namespace);
  const visible = all.filter(({ namespace }) => readable.has(namespace));
  const name = url.searchParams.get('proxy');
  if (name !== null || !LISTS.includes(url.pathname)) {
    // Looked up among these alone, so that not even a suggestion names another.
    const { id } = findProxy(visible, name ?? '', url.searchParams.get('namespace') ?? undefined);
    url.search = String(new URLSearchParams({ proxy: id }));
  }
  const response = await answer(new Request(url, { headers: request.headers }));
  if (!response.ok || !LISTS.includes(url.pathname)) return response;
  const namespaces = new Map(visible.map(({ id, namespace }) => [id, namespace]));
  const shown = ((await response.json()) as (string | ProxyReport)[]).flatMap((item) => {
    const namespace = namespaces.get(typeof item === 'string' ? item : item.id);
    return namespace === undefined ? [] : [typeof item === 'string' ? item : ownPart(item, namespace)];
  });
  return Response.json(shown, { headers: { 'cache-control': 'no-store' } });
}

export function guardAdmin(
  answer: Answer,
  viewerOf: (token: string) => Promise<Viewer | undefined>,
  proxies: () => readonly ProxyIdentity[],
): Answer {
  async function guarded(request: Request): Promise<Response> {
    const token = /^Bearer (\S+)$/i.exec(request.headers.get('authorization') ?? '')?.[1];
    const viewer = token && (await viewerOf(token));
    if (!viewer) {
      const help = 'set GLASSMESH_TOKEN, for instance to what `kubectl create token ACCOUNT` prints';
      return refuse(
        401,
        'unauthenticated',
        `the admin API needs a Kubernetes token${token ? ', and this one is not valid' : ''}`,
        help,
      );
    }
    if (request.method !== 'GET' && !(await viewer.mayOperate()))
      return refuse(403, 'forbidden', `${viewer.name} may not update pods in every namespace`);
    if (await viewer.mayReadMesh()) return answer(request);
    if (request.method === 'GET' && OF_PROXIES.includes(new URL(request.url).pathname))
      return answerInPart(request, viewer, proxies(), answer);
    const message = `this is about the whole mesh, and ${viewer.name} may not list pods, services and Istio's kinds in every namespace`;
    return refuse(
      403,
      'forbidden',
      message,
      '`proxy-status` and `proxy-config` work for the namespaces that you may read',
    );
  }

  return (request) =>
    guarded(request).catch((error) => {
      if (error instanceof ApiError)
        return refuse(503, error.code, 'the token cannot be checked with the API server just now');
      if (error instanceof GlassmeshError) return Response.json({ error: error.diagnostic }, { status: 400 });
      throw error;
    });
}
