import type { FieldPath } from '../../../base/diagnostic.ts';
import { type Labels, selects } from '../../../mesh/labels.ts';
import { objects, targetOf } from '../../../mesh/objects.ts';
import { rootNamespace } from '../../../mesh/settings.ts';
import { idOf, type Resource } from '../../../resources/kinds.ts';
import { nearest } from '../../../resources/nearest.ts';
import { attaches, attachmentOf } from '../../../view/patch-selection.ts';
import type { ResolvedProxy } from '../../../view/proxy.ts';
import { formatLabels } from '../../names.ts';
import { MISS } from '../misses.ts';
import type { Finding, Rule } from '../rule.ts';
import type { Survey } from '../survey.ts';
import { listIds, listOf } from '../words.ts';

interface Chooser {
  readonly resource: Resource;
  readonly selector: Labels | undefined;
  readonly path: FieldPath;
  /** None stands for all. */
  readonly namespace?: string;
  readonly role?: ResolvedProxy['role'];
}

function choosersIn({ db }: Survey): Chooser[] {
  const local = (resource: Resource, selector: Labels | undefined, ...path: string[]): Chooser[] =>
    selector ? [{ resource, selector, path: ['spec', ...path], namespace: resource.metadata.namespace }] : [];
  const filters = objects('EnvoyFilter')
    .all(db)
    .filter(({ spec }) => !spec.targetRefs);
  return [
    ...filters.map((resource) => ({
      resource,
      selector: resource.spec.workloadSelector?.labels,
      path: ['spec', 'workloadSelector', 'labels'],
      namespace: resource.metadata.namespace === rootNamespace(db) ? undefined : resource.metadata.namespace,
    })),
    ...objects('Gateway')
      .all(db)
      .map(
        (resource): Chooser => ({
          resource,
          selector: resource.spec.selector,
          path: ['spec', 'selector'],
          role: 'gateway',
        }),
      ),
    ...objects('Sidecar')
      .all(db)
      .flatMap((each) => local(each, each.spec.workloadSelector?.labels, 'workloadSelector', 'labels')),
    ...objects('DestinationRule')
      .all(db)
      .flatMap((each) => local(each, each.spec.workloadSelector?.matchLabels, 'workloadSelector', 'matchLabels')),
  ];
}

/** The pair that a proxy has where the selector has `key=value`, and how near it is: 4 is equal and 0 is unrelated. */
function counterpart(key: string, value: string, labels: Labels): { pair?: string; score: number } {
  const own = Object.hasOwn(labels, key) ? labels[key] : undefined;
  if (own === value) return { pair: `${key}=${own}`, score: 4 };
  if (own && (nearest(value, [own]) || own.includes(value) || value.includes(own)))
    return { pair: `${key}=${own}`, score: 3 };
  const holders = Object.keys(labels).filter((each) => labels[each] === value && !each.includes('istio.io/'));
  const holder = nearest(key, holders) ?? holders[0];
  if (holder) return { pair: `${holder}=${value}`, score: 2 };
  return own === undefined ? { score: 0 } : { pair: `${key}=${own}`, score: 1 };
}

export function diagnose(
  { db }: Survey,
  { selector = {}, namespace, role }: Chooser,
  candidates: readonly ResolvedProxy[],
): [string, string] {
  const pods = namespace ? objects('Pod').inNamespace(db, namespace) : objects('Pod').all(db);
  const bare = role ? undefined : pods.find(({ metadata }) => selects(selector, metadata.labels));
  if (bare)
    return [`${idOf(bare)} matches, but runs no proxy`, 'turn on sidecar injection for that workload and restart it'];
  const ranked = candidates.map((proxy) => {
    const parts = Object.entries(selector).map(([key, value]) => counterpart(key, value, proxy.labels));
    return {
      proxy,
      pairs: parts.flatMap(({ pair }) => pair ?? []),
      score: parts.reduce((sum, { score }) => sum + score, 0),
    };
  });
  const [best] = ranked.sort((a, b) => b.score - a.score);
  if (!best)
    return [
      `the input has no ${role ?? 'proxy'} there`,
      'add the Deployments or Pods that it is for to the input, or move it to their namespace',
    ];
  const labels = best.pairs.length ? best.pairs.join(', ') : formatLabels(best.proxy.labels);
  const others = listOf(
    Object.keys(selector).flatMap((key) =>
      candidates.flatMap(({ labels: own }) => (Object.hasOwn(own, key) ? `${key}=${own[key]}` : [])),
    ),
  );
  return [
    `the nearest is ${best.proxy.id}, with ${labels}${others && others !== labels ? `; the pods have ${others}` : ''}`,
    `select by the pod's own labels, not its Service's or Deployment's: for ${best.proxy.id}, ${labels}. If another workload is meant, add it to the input`,
  ];
}

function* byLabels(survey: Survey): Iterable<Finding> {
  for (const chooser of choosersIn(survey)) {
    const { resource, selector, path, namespace, role } = chooser;
    const inReach = (proxy: ResolvedProxy): boolean =>
      proxy.namespace === (namespace ?? proxy.namespace) && proxy.role === (role ?? proxy.role);
    if (survey.proxies.some((proxy) => inReach(proxy) && selects(selector, proxy.labels))) continue;
    // A workload outside Kubernetes has a proxy too, which only a running mesh knows.
    if (
      selector &&
      objects('WorkloadEntry')
        .all(survey.db)
        .some(({ spec }) => selects(selector, spec.labels))
    )
      continue;
    const [why, help] = diagnose(survey, chooser, survey.proxies.filter(inReach));
    const elsewhere = selector ? survey.proxies.filter((proxy) => !role && selects(selector, proxy.labels)) : [];
    const labels = selector ? ` has the labels ${formatLabels(selector)}` : ' exists';
    yield {
      object: idOf(resource),
      path,
      cause: MISS,
      // A Sidecar or a DestinationRule for a workload that is not there harms nothing.
      severity: role || resource.kind === 'EnvoyFilter' || elsewhere.length ? 'warning' : 'info',
      message: `${idOf(resource)} selects 0 pods: no ${role ?? 'proxy'} in ${namespace ?? 'the mesh'}${labels}; ${elsewhere.length ? `in other namespaces, they match ${listIds(elsewhere)}` : why}`,
      help: elsewhere.length ? `move it to ${listOf(elsewhere.map((each) => each.namespace))}` : help,
    };
  }
}

function* byReference({ db, proxies }: Survey): Iterable<Finding> {
  for (const filter of objects('EnvoyFilter').all(db)) {
    const { targetRefs, namespace } = attachmentOf(filter);
    if (!targetRefs || proxies.some((proxy) => attaches(db, attachmentOf(filter), proxy))) continue;
    // Reading has said that istiod ignores these.
    if (!targetOf(db).serviceTargetRefs && targetRefs.some(({ kind }) => kind === 'Service')) continue;
    const names = proxies.flatMap(
      ({ labels, namespace: home }) => (home === namespace && labels['gateway.networking.k8s.io/gateway-name']) || [],
    );
    yield {
      object: idOf(filter),
      path: ['spec', 'targetRefs'],
      cause: MISS,
      message: `${idOf(filter)} selects 0 pods: none in ${namespace} is behind ${listOf(targetRefs.map(({ kind, name }) => `${kind} ${name}`))}; ${names.length ? `the Gateways with pods there are ${listOf(names)}` : 'no Gateway API Gateway has pods there'}`,
      help: "name a Gateway of the group gateway.networking.k8s.io, or use workloadSelector, which Istio's own Gateway kind needs",
    };
  }
}

export const selectsNothing: Rule = {
  code: 'selects-nothing',
  severity: 'warning',
  explanation: `An EnvoyFilter, Gateway, Sidecar or DestinationRule selects no proxy. A selector needs all of its labels
    on the pod itself, and the pod needs a proxy. The finding names the nearest pod and its labels. If the workload is
    deployed from other files, add those to the input.`,
  check: (survey) => [...byLabels(survey), ...byReference(survey)],
};
