import { selects } from '../../../mesh/labels.ts';
import { objects, targetOf } from '../../../mesh/objects.ts';
import { rootNamespace } from '../../../mesh/settings.ts';
import { idOf, type ResourceOf } from '../../../resources/kinds.ts';
import { attaches } from '../../../view/patch-selection.ts';
import { attachmentOfPolicy } from '../../../view/security/selection.ts';
import { formatLabels } from '../../names.ts';
import type { Finding, Rule } from '../rule.ts';
import type { Survey } from '../survey.ts';
import { listIds, listOf } from '../words.ts';
import { diagnose } from './selects-nothing.ts';

const KINDS = ['AuthorizationPolicy', 'RequestAuthentication', 'PeerAuthentication'] as const;

function check(survey: Survey, resource: ResourceOf<(typeof KINDS)[number]>): Finding | undefined {
  const { db, proxies } = survey;
  const attachment = attachmentOfPolicy(resource);
  const { selector, targetRefs } = attachment;
  const object = idOf(resource);
  const isRoot = attachment.namespace === rootNamespace(db);
  const start = `${object} selects 0 pods, and so protects nothing`;
  const path = selector ? ['spec', 'selector', 'matchLabels'] : ['metadata', 'namespace'];
  if (resource.kind === 'PeerAuthentication' && isRoot && selector) {
    const message = `${start}: in the root namespace ${attachment.namespace}, a PeerAuthentication with a selector is ignored`;
    return {
      object,
      path,
      message,
      help: "move it to the workload's namespace, or remove the selector to make it the mesh's default",
    };
  }
  if (proxies.some((proxy) => attaches(db, attachment, proxy))) return undefined;
  if (targetRefs) {
    // Reading has reported the other kinds.
    const kinds = ['Gateway', ...(targetOf(db).serviceTargetRefs ? ['Service'] : [])];
    if (!targetRefs.every(({ kind = '' }) => kinds.includes(kind))) return undefined;
    return {
      object,
      path: ['spec', 'targetRef' in resource.spec ? 'targetRef' : 'targetRefs'],
      message: `${start}: none in ${attachment.namespace} is behind ${listOf(targetRefs.map(({ kind, name }) => `${kind} ${name}`))}`,
      help: "use a selector with the pods' labels, which a gateway of Istio's own Gateway kind needs",
    };
  }
  const namespace = isRoot ? undefined : attachment.namespace;
  const inReach = <Value extends { readonly namespace: string }>(each: Value): boolean =>
    each.namespace === (namespace ?? each.namespace);
  // A workload outside Kubernetes has a proxy too, which only a running mesh knows.
  if (
    objects('WorkloadEntry')
      .all(db)
      .some(({ metadata, spec }) => inReach(metadata) && selects(selector, spec.labels))
  )
    return undefined;
  const elsewhere = selector ? proxies.filter(({ labels }) => selects(selector, labels)) : [];
  const [why, help] = diagnose(survey, { resource, selector, path, namespace }, proxies.filter(inReach));
  const hasPods = objects('Pod')
    .all(db)
    .some(({ metadata }) => inReach(metadata));
  return {
    object,
    path,
    // The workloads of a namespace without pods are in other files.
    severity: hasPods || elsewhere.length ? 'warning' : 'info',
    message: `${start}: no proxy in ${namespace ?? 'the mesh'} ${selector ? `has the labels ${formatLabels(selector)}` : 'exists'}; ${elsewhere.length ? `in other namespaces, they match ${listIds(elsewhere)}` : why}`,
    help: elsewhere.length ? `move it to ${listOf(elsewhere.map((each) => each.namespace))}` : help,
  };
}

export const policySelectsNothing: Rule = {
  code: 'policy-selects-nothing',
  severity: 'warning',
  explanation: `An AuthorizationPolicy, RequestAuthentication or PeerAuthentication selects no proxy, so the workload that it
    was written for is not protected by it. A policy reaches only its own namespace, unless that is the root namespace, and
    only pods that have a proxy and all of its labels.`,
  check: (survey) =>
    KINDS.flatMap((kind) =>
      objects(kind)
        .all(survey.db)
        .flatMap((policy) => check(survey, policy) ?? []),
    ),
};
