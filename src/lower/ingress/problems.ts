// What users must hear about their Ingresses wherever those are compiled. `analyze` looks further.
import { compareText } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { Diagnostic, ObjectId } from '../../base/diagnostic.ts';
import { equal } from '../../base/equal.ts';
import { query } from '../../base/query.ts';
import { idOf } from '../../resources/kinds.ts';
import { objects } from '../../resources/objects.ts';
import { quote } from '../../resources/report.ts';
import { groupOf } from './alb/group.ts';
import type { Problem } from './annotations.ts';
import { candidatesAt, servesAuth } from './candidates.ts';
import { defaultClasses, isServedController, servingOf } from './classes.ts';
import { parametersKindOf } from './parameters.ts';
import { type Plan, planOf } from './plan.ts';
import { ingressSettings } from './settings.ts';
import { certificateChecker } from './site.ts';
import { BUCKETS, bucketOf, ingressesIn } from './tables.ts';

function* problemsAt(db: Database, { settings, entries }: Plan, host: string): Generator<Problem> {
  const { id: object, gateway, nginx } = settings;
  const candidates = candidatesAt(db, host, gateway);
  for (const { owner, entry, match } of candidates) {
    if (owner.id !== object || match.type !== 'invalid') continue;
    const message = `the path ${quote(entry.path?.path)} is a regex on this host, but not one that RE2 takes, so it serves nothing`;
    yield {
      object,
      path: [...entry.at, 'path'],
      message,
      help: 'write it without lookarounds and backreferences; a longer path beside it can take the exceptions',
    };
  }
  for (const { at, path } of nginx.canary ? (entries.get(host) ?? []) : []) {
    if (candidates.some(({ canary }) => canary?.owner.id === object && equal(canary.entry.at, at))) continue;
    const message = `the canary for ${host}${path?.path ?? ''} gets no requests: that path has no main Ingress, or an older canary`;
    yield {
      object,
      path: [...at, 'path'],
      message,
      help: 'give it the host and the path of an Ingress that is no canary',
    };
  }
  const path = ['metadata', 'annotations'];
  const checker = certificateChecker(db, host, gateway);
  const checks = checker?.nginx.clientCertificates;
  if (checker && checker.id !== object && (!checks?.authority || !equal(nginx.clientCertificates ?? checks, checks))) {
    const message = `${checker.id} decides which client certificates ${host} takes, and its auth-tls annotations are unusable or differ from those here`;
    yield { object, path, message, help: 'give both the same, valid auth-tls annotations', refuses: true };
  }
  const { external } = nginx.access ?? {};
  if (external && !external.upstream && !candidates.some((each) => servesAuth(each, external.path))) {
    const message = `auth-url is on the request's own host, but no Ingress without auth-url serves ${host}${external.path}`;
    yield { object, path, message, help: "add one, or name the service's own host in auth-url", refuses: true };
  }
  if (
    nginx.passthrough &&
    !candidates.some(({ owner, match }) => owner.id === object && match.takesAll && host !== '*')
  ) {
    yield {
      object,
      path,
      message: `ssl-passthrough has no effect on ${host}`,
      help: 'it needs a host name and the path /',
    };
  }
}

function problemsOf(db: Database, plan: Plan): Problem[] {
  const { id: object, alb } = plan.settings;
  const [closer] = alb && !alb.isClosed ? groupOf(db, alb.group).closedBy : [];
  const ofGroup = {
    object,
    path: ['metadata', 'annotations'],
    message: `${closer} restricts access to the whole group ${alb?.group} in a way that cannot be applied`,
    help: `mend ${closer}`,
    refuses: true,
  };
  return [
    ...plan.problems,
    ...(closer ? [ofGroup] : []),
    ...[...plan.entries.keys()].flatMap((host) => [...problemsAt(db, plan, host)]),
  ];
}

export const diagnosticsOf = query('ingress diagnostics', (db, id: ObjectId): readonly Diagnostic[] => {
  const serving = servingOf(db, id);
  if (serving && 'why' in serving) {
    const { why, help, path, isAnothers } = serving;
    return [
      {
        code: 'ingress-not-served',
        severity: isAnothers ? 'info' : 'warning',
        message: `${id} is not served: ${why}`,
        help,
        object: id,
        path,
      },
    ];
  }
  const plan = ingressSettings(db).followsSpecification ? planOf(db, id) : undefined;
  return (plan ? problemsOf(db, plan) : []).map(
    ({ refuses, message, ...rest }): Diagnostic =>
      refuses
        ? {
            ...rest,
            code: 'ingress-refuses',
            severity: 'error',
            message: `${message}. Its paths in ${id} refuse traffic`,
          }
        : { ...rest, code: 'ingress-unsupported', severity: 'warning', message },
  );
});

function classDiagnostics(db: Database): Diagnostic[] {
  const [winner, ...losers] = defaultClasses(db);
  const unread = objects('IngressClass')
    .all(db)
    .filter((each) => each.spec.parameters && !parametersKindOf(each) && isServedController(each.spec.controller));
  return [
    ...losers.map(
      (loser): Diagnostic => ({
        code: 'ingress-default-classes',
        severity: 'warning',
        message: `${idOf(loser)} and ${winner && idOf(winner)} are both marked as the default; the second wins, as the newest or the first by name`,
        help: 'keep the annotation on one class',
        object: idOf(loser),
        path: ['metadata', 'annotations'],
      }),
    ),
    ...unread.map(
      (each): Diagnostic => ({
        code: 'ingress-unsupported',
        severity: 'warning',
        message: `the parameters of ${idOf(each)} have no effect: ${each.spec.parameters?.kind} of ${quote(each.spec.parameters?.apiGroup ?? '')} is not a kind that glassmesh reads`,
        help: 'use IngressParameters or ClusterIngressParameters of glassmesh.io',
        object: idOf(each),
        path: ['spec', 'parameters'],
      }),
    ),
  ];
}

const diagnosticsIn = query('ingress bucket diagnostics', (db, bucket: string) =>
  ingressesIn(db, bucket)
    .map(idOf)
    .flatMap((id) => (bucketOf(id) === bucket ? diagnosticsOf(db, id) : [])),
);

export const ingressProblems = query('ingress problems', (db): readonly Diagnostic[] => [
  ...classDiagnostics(db),
  ...BUCKETS.flatMap((bucket) => diagnosticsIn(db, bucket)).sort((a, b) => compareText(a.object ?? '', b.object ?? '')),
]);
