import { crds } from '../../generated/istio-1.29/crds.ts';
import { unique } from '../base/collections.ts';
import { EARLY_ROUTING_VERSIONS } from './early/routing.ts';
import { INGRESS_VERSIONS } from './ingress.ts';
import { isIstioKind, type Kind, type KubernetesKind } from './kinds.ts';
import { MIXER_KINDS, MIXER_VERSION, OTHER_DECIDERS, OTHER_OBSERVERS } from './mixer/kinds.ts';
import { nearest } from './nearest.ts';
import { quote, type Report } from './report.ts';
import { reportUnimplementedKind } from './report-unimplemented.ts';

const BUILT_IN: Readonly<Record<KubernetesKind, string>> = {
  Namespace: 'v1',
  Node: 'v1',
  Pod: 'v1',
  Service: 'v1',
  Endpoints: 'v1',
  Secret: 'v1',
  ConfigMap: 'v1',
  EndpointSlice: 'discovery.k8s.io/v1',
  Deployment: 'apps/v1',
  StatefulSet: 'apps/v1',
  DaemonSet: 'apps/v1',
};

/** The values of `apiVersion` under which each kind is served. */
const SERVED = new Map<Kind, readonly string[]>([
  ...Object.entries(BUILT_IN).map(([kind, version]): [Kind, string[]] => [kind as Kind, [version]]),
  ...(Object.entries({ ...INGRESS_VERSIONS, ...EARLY_ROUTING_VERSIONS }) as [Kind, string[]][]),
  ...MIXER_KINDS.map((kind): [Kind, string[]] => [kind, [MIXER_VERSION]]),
  ...crds.flatMap(({ kind, group, versions }): [Kind, string[]][] =>
    isIstioKind(kind) ? [[kind, versions.map((version) => `${group}/${version}`)]] : [],
  ),
]);

const groupOf = (apiVersion: string): string => (/^v\d\w*$/i.test(apiVersion) ? '' : (apiVersion.split('/')[0] ?? ''));

const kindsIn = (group: string): Kind[] =>
  [...SERVED].flatMap(([kind, [version = '']]) => (groupOf(version) === group ? kind : []));

/** Only some of its kinds are implemented. */
const EARLY_GROUP = 'config.istio.io';
const OTHER_GROUPS = ['discovery.k8s.io', 'networking.k8s.io', 'glassmesh.io'];
const ISTIO_GROUPS = unique(crds.map(({ group }) => group));

/**
 * The kind that an object is, or was surely meant to be; `report` then says what is wrong.
 * Undefined for a kind that is not ours, such as Knative's Service.
 */
export function recognise(apiVersion: string, written: string, report: Report): Kind | undefined {
  const group = groupOf(apiVersion);
  const isServed = SERVED.get(written as Kind)?.includes(apiVersion);
  const isOtherMixerKind = OTHER_OBSERVERS.includes(written) || OTHER_DECIDERS.includes(written);
  const meant = group === EARLY_GROUP && !isOtherMixerKind ? nearest(written, kindsIn(group)) : undefined;
  const unimplemented = !meant && reportUnimplementedKind(group, written, report);
  if (isServed) return written as Kind;
  // Only Kubernetes' own groups have no dot.
  const istio = nearest(group, ISTIO_GROUPS) !== undefined || group.endsWith('.istio.io');
  if (
    (unimplemented && !ISTIO_GROUPS.includes(group)) ||
    (group.includes('.') && !istio && !OTHER_GROUPS.includes(group))
  ) {
    return undefined;
  }
  const sameWord = (kind: string): boolean => kind.toLowerCase() === written.toLowerCase();
  const kind = ([...SERVED.keys()].find(sameWord) ?? nearest(written, kindsIn(group))) as Kind | undefined;
  if (kind !== written && (kind || (istio && !unimplemented) || (apiVersion && /[^-A-Za-z\d]/.test(written)))) {
    const help = kind && `did you mean "${kind}"?${sameWord(kind) ? ' The case matters' : ''}`;
    report.at('kind').error(`${quote(written)} does not exist in ${quote(apiVersion)}`, { code: 'unknown-kind', help });
  }
  const served = kind && SERVED.get(kind);
  if (served && !served.includes(apiVersion)) {
    const found = apiVersion ? `${quote(apiVersion)} has no ${kind}` : 'is required';
    report.at('apiVersion').error(found, { code: 'unknown-version', help: `use ${served.join(' or ')}` });
  }
  return kind;
}
