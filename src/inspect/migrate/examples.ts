// Requests whose result would change: from the old controller to glassmesh, and from there to istiod on the same files.
import { present, uniqueBy } from '../../base/collections.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import type { Compiler } from '../../compile/compiler.ts';
import type { PathMatch } from '../../lower/ingress/path-match.ts';
import { literalHead } from '../../lower/ingress/patterns.ts';
import type { Plan } from '../../lower/ingress/plan.ts';
import { diagnosticsOf } from '../../lower/ingress/problems.ts';
import { selects } from '../../mesh/labels.ts';
import { servedIngresses, servedPaths, takesPath } from '../analyze/ingresses.ts';
import { meshSurroundings } from '../trace/mesh-surroundings.ts';
import { parseCall } from '../trace/request.ts';
import { trace } from '../trace/trace.ts';

export interface ChangedRequest {
  readonly object: ObjectId;
  readonly request: string;
  readonly glassmesh: string;
  /** Why that is not what the Ingress's own controller did. */
  readonly differsFromController?: string;
  /** What istiod does with the files as they are, if that is something else. */
  readonly istio?: string;
}

interface Example {
  readonly plan: Plan;
  readonly url: string;
}

/** Each is traced twice. */
export const MOST_EXAMPLES = 500;

function samplePaths(match: PathMatch): string[] {
  const isPlain = ['exact', 'elements', 'start'].includes(match.type);
  const head = (isPlain ? match.text : literalHead(match.text)) || '/';
  const tails = ['', `${head.endsWith('/') ? '' : '/'}example`, 'example', '1', '123', '1/example'];
  const taken = tails.map((tail) => head + tail).filter((path) => takesPath(match, path) && /^[!-~]+$/.test(path));
  return match.type === 'invalid' ? [head] : taken.slice(0, 2);
}

function urlsOf(plan: Plan, host: string, paths: readonly string[]): Example[] {
  const names =
    host === '*'
      ? ['example.invalid']
      : host.startsWith('*')
        ? ['a', 'a.b'].map((label) => host.replace('*', label))
        : [host];
  const schemes = plan.certificates.has(host) ? ['https', 'http'] : ['http'];
  return names.flatMap((name) =>
    schemes.flatMap((scheme) => paths.map((path) => ({ plan, url: `${scheme}://${name}${path}` }))),
  );
}

export function examplesOf({ db }: Compiler): Example[] {
  const ofPaths = servedPaths(db).flatMap(({ plan, host, match }) => urlsOf(plan, host, samplePaths(match)));
  const ofFallbacks = servedIngresses(db).flatMap(({ plan }) =>
    plan.settings.fallback ? urlsOf(plan, [...plan.ruleHosts][0] ?? '*', ['/no-such-path']) : [],
  );
  const matters = ({ plan }: Example): number => Number(diagnosticsOf(db, plan.settings.id).length > 0);
  return uniqueBy([...ofPaths, ...ofFallbacks], ({ url }) => url).sort((a, b) => matters(b) - matters(a));
}

/** Gives what a request comes to, in words. */
function resultsIn(compiler: Compiler): (example: Example) => string {
  const proxies = compiler.proxies();
  const world = meshSurroundings(compiler, proxies);
  return ({ plan, url }) => {
    const from = proxies.find(
      ({ role, labels }) => role === 'gateway' && selects(plan.settings.gateway.selector, labels),
    );
    if (!from) return 'no gateway pod';
    const { outcome } = trace(world, from, parseCall({ url }), (each) => each, new Date(0));
    const words = outcome.results.map(({ status, location, destinations, request, percent }) =>
      present([
        percent < 100 && `${percent}%`,
        status === null ? (destinations?.join(', ') ?? 'the backend') : status === 0 ? 'no connection' : `${status}`,
        location && `to ${location}`,
        status === null && request && `gets ${request.host}${request.path}`,
      ]).join(' '),
    );
    return `${words.join('; ')}${plan.settings.nginx.access?.external && !outcome.certain ? ', if auth-url agrees' : ''}`;
  };
}

export function changedRequests(ours: Compiler, istio: Compiler, examples: readonly Example[]): ChangedRequest[] {
  const [inOurs, inIstio] = [resultsIn(ours), resultsIn(istio)];
  const changed = examples.flatMap((example): ChangedRequest[] => {
    const { id: object } = example.plan.settings;
    const [glassmesh, other] = [inOurs(example), inIstio(example)];
    const problems = diagnosticsOf(ours.db, object);
    const differsFromController = (problems.find(({ severity }) => severity === 'error') ?? problems[0])?.message;
    if (other === glassmesh && !differsFromController) return [];
    return [
      {
        object,
        request: `GET ${example.url}`,
        glassmesh,
        differsFromController,
        istio: other === glassmesh ? undefined : other,
      },
    ];
  });
  return uniqueBy(
    changed,
    ({ object, glassmesh, istio }) =>
      `${object} ${[glassmesh, istio].map((each) => each?.replace(/\/?example(?=$|[,;])/g, '').replace(/\/$/, ''))}`,
  );
}
