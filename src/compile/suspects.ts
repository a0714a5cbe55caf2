import { unique } from '../base/collections.ts';
import type { FieldPath, ObjectId } from '../base/diagnostic.ts';
import { camelCase } from '../envoy/schema.ts';
import { idOf } from '../resources/kinds.ts';
import { MIXER_KINDS } from '../resources/mixer/kinds.ts';
import type { Draft } from './draft.ts';
import type { Fault } from './fault.ts';
import type { History, Version } from './history.ts';
import { acceptedRevision, type Standing } from './standing.ts';
import { isFilter, type Rollback } from './worlds.ts';

/** One proxy whose config is in question. */
export interface Inquiry {
  readonly history: History;
  readonly standing: Standing | undefined;
  /** Its config from the latest inputs. */
  readonly latest: Draft;
  /** The oldest revision of an EnvoyFilter that its workload may go back to. */
  readonly oldestAllowed: (id: ObjectId) => number;
  readonly attempt: (rollback: Rollback) => Draft;
}

/** From what others build on to what builds on them. Where two objects fail only together, the later is at fault. */
const KIND_ORDER = [
  'ConfigMap',
  'ProxyConfig',
  'Service',
  'ServiceEntry',
  'WorkloadGroup',
  'WorkloadEntry',
  'Sidecar',
  'Gateway',
  'Telemetry',
  'PeerAuthentication',
  'RequestAuthentication',
  'AuthorizationPolicy',
  ...MIXER_KINDS.toReversed(),
  'EgressRule',
  'DestinationPolicy',
  'RouteRule',
  'DestinationRule',
  'VirtualService',
  'Ingress',
  'EnvoyFilter',
];

export const rankOf = (id: ObjectId): number => KIND_ORDER.indexOf(id.slice(0, id.indexOf('/')));

export function inOrderOfBlame(history: History, ids: Iterable<ObjectId>): ObjectId[] {
  const revision = (id: ObjectId): number => history.latest(id)?.revision ?? 0;
  return unique(ids).sort((a, b) => rankOf(a) - rankOf(b) || revision(a) - revision(b));
}

export function acceptedVersion({ history, standing }: Inquiry, id: ObjectId): Version | undefined {
  return standing && history.at(id, acceptedRevision(standing, id));
}

/** Whether the workload has yet to accept the object's latest version. */
export const isPending = (inquiry: Inquiry, id: ObjectId): boolean =>
  acceptedVersion(inquiry, id) !== inquiry.history.latest(id);

export const selectedFilters = ({ latest }: Inquiry): ObjectId[] => latest.selection.filters.map(idOf);

export const otherObjects = ({ history }: Inquiry): ObjectId[] =>
  [...history.objects.keys()].filter((id) => !isFilter(id));

/** Where an input has the very value that Envoy objects to. */
export function pathOfValue(input: unknown, { value, path }: Fault, at: FieldPath = []): FieldPath | undefined {
  if (value === undefined) return undefined;
  if (typeof input !== 'object' || input === null) {
    return input === value && (typeof value === 'string' || camelCase(String(at.at(-1))) === path.at(-1))
      ? at
      : undefined;
  }
  for (const [key, item] of Object.entries(input)) {
    const found = pathOfValue(item, { value, path } as Fault, [...at, Array.isArray(input) ? Number(key) : key]);
    if (found) return found;
  }
  return undefined;
}

/** The rules that hold a value which is wrong by itself. They are at fault even if another change brought it to light. */
export function holdersOf(inquiry: Inquiry, faults: readonly Fault[]): ObjectId[] {
  const telling = faults.filter(({ code, value }) => typeof value === 'string' && !code.startsWith('duplicate'));
  if (!telling.length) return [];
  return otherObjects(inquiry).filter((id) => {
    const resource = inquiry.history.latest(id)?.resource;
    const isRule =
      resource?.kind === 'VirtualService' || resource?.kind === 'DestinationRule' || resource?.kind === 'RouteRule';
    return isRule && telling.some((fault) => pathOfValue(resource.spec, fault));
  });
}
