// Early Istio's routing as the objects of today that give the same config.
import { present, unique, uniqueBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { isFromEarlyIstio, nameWithoutMark } from '../../lower/early/lowered.ts';
import { digest } from '../../lower/ingress/lowered.ts';
import { type DestinationRule, hostOf, ruleOf } from '../../mesh/destination-rules.ts';
import { withEarlyRules } from '../../mesh/early-rules.ts';
import { parseServiceHost } from '../../mesh/host.ts';
import { objects } from '../../mesh/objects.ts';
import { servicesWithHost } from '../../mesh/services.ts';
import { idOf, objectId, type ResourceOf } from '../../resources/kinds.ts';
import { findRule } from '../../view/destination.ts';
import { writtenRoutesFor } from '../analyze/early.ts';

type CoreKind = 'ServiceEntry' | 'DestinationRule' | 'VirtualService';
type Rule = ResourceOf<'DestinationRule'>;

export interface Successor {
  readonly id: ObjectId;
  /** The host that it is for. */
  readonly host: string;
  readonly manifest: object;
}

const loweredOf = <K extends CoreKind>(db: Database, kind: K): ResourceOf<K>[] =>
  objects(kind).all(db).filter(isFromEarlyIstio);

/** Named after its host, unless an object that is to stay has that name. */
function newObject(
  db: Database,
  lowered: ResourceOf<CoreKind>,
  namespace: string,
  host: string,
  spec: object,
): Successor {
  const { kind, apiVersion } = lowered;
  const service = parseServiceHost(host);
  const stem = service
    ? service.namespace === namespace
      ? service.name
      : `${service.name}.${service.namespace}`
    : host;
  const plain = `${stem.replace(/\.$/, '')}${nameWithoutMark(lowered).slice(host.length)}`
    .toLowerCase()
    .replace('*', 'any');
  const name = objects(kind).named(db, namespace, plain) ? `${plain}-${digest(host).slice(0, 4)}` : plain;
  return {
    id: objectId(kind, namespace, name),
    host,
    manifest: { apiVersion, kind, metadata: { name, namespace }, spec },
  };
}

function policiesOf(rule: DestinationRule | undefined): Pick<Rule['spec'], 'trafficPolicy' | 'subsets'> {
  return { trafficPolicy: rule?.trafficPolicy, subsets: rule?.subsets.length ? rule.subsets : undefined };
}

/** In Istio a client follows one rule for a host, so each of the user's own must now say it all. */
function updated(db: Database, written: Rule, notes: string[]): Successor {
  const { apiVersion, kind, metadata, spec } = written;
  const { name, namespace, labels, annotations } = metadata;
  const host = hostOf(written);
  // One with a selector is for those callers alone. Any other may serve other namespaces too.
  const client = spec.workloadSelector ? { namespace, labels: spec.workloadSelector.matchLabels } : undefined;
  const whole = withEarlyRules(db, ruleOf(db, written), client, host);
  notes.push(`${idOf(written)} is written again, with the subsets and policies of ${host}. It replaces yours.`);
  const manifest = {
    apiVersion,
    kind,
    metadata: { name, namespace, labels, annotations },
    spec: { ...spec, ...policiesOf(whole) },
  };
  return { id: idOf(written), host, manifest };
}

function destinationRules(db: Database, notes: string[]): Successor[] {
  const lowered = loweredOf(db, 'DestinationRule');
  const hosts = new Set(lowered.map(hostOf));
  const written = objects('DestinationRule')
    .all(db)
    .filter((each) => !each.loweredFrom && hosts.has(hostOf(each)));
  const made = lowered.map((each) => {
    const { host = '', workloadSelector } = each.spec;
    const owner = servicesWithHost(db, host)[0]?.namespace ?? each.metadata.namespace;
    const labels = workloadSelector?.matchLabels;
    const client = workloadSelector && { namespace: each.metadata.namespace, labels };
    const inherited = findRule(db, client, host, owner);
    if (!client && inherited?.host === host) return undefined;
    const whole = withEarlyRules(db, inherited, client, host);
    if (!client && each.spec.trafficPolicy?.connectionPool && parseServiceHost(host))
      notes.push(
        `Today's connectionPool also limits the sidecars of ${host} itself, for all their callers together. A Sidecar's inboundConnectionPool lifts that.`,
      );
    const reach = client && (labels ? { workloadSelector } : { exportTo: ['.'] });
    return newObject(db, each, client?.namespace ?? owner, host, { host, ...reach, ...policiesOf(whole) });
  });
  return [...written.map((each) => updated(db, each, notes)), ...present(made)];
}

function virtualServices(db: Database, notes: string[]): Successor[] {
  return loweredOf(db, 'VirtualService').flatMap((each) => {
    const [host = ''] = each.spec.hosts ?? [];
    const [rival] = each.spec.exportTo ? [] : writtenRoutesFor(db, host);
    if (rival)
      notes.push(`${idOf(rival)} already routes ${host}, so the early rules for it have no effect and are left out.`);
    const sources = unique(
      (each.spec.http ?? []).flatMap(({ name, match }) => (match?.[0]?.sourceNamespace ? name : [])),
    );
    if (!rival && sources.length)
      notes.push(
        `Today's routes name their callers by labels. ${sources.join(', ')} now has those that its source selects, and will not follow that Service.`,
      );
    return rival ? [] : newObject(db, each, each.metadata.namespace, host, each.spec);
  });
}

/** Hosts and subsets come before the routes that need them. What is left to do by hand goes into `notes`. */
export function earlySuccessors(db: Database, notes: string[]): Successor[] {
  const entries = loweredOf(db, 'ServiceEntry').map((each) =>
    newObject(db, each, each.metadata.namespace, each.spec.hosts?.[0] ?? '', each.spec),
  );
  return uniqueBy([...entries, ...destinationRules(db, notes), ...virtualServices(db, notes)], ({ id }) => id);
}
