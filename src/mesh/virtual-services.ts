import { chunkFilter, chunkwise } from '../base/chunks.ts';
import { present } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import type { ObjectId } from '../base/diagnostic.ts';
import { field, from } from '../base/origin.ts';
import { query, setting } from '../base/query.ts';
import { ROUTE_SEMANTICS } from '../lower/ingress/lowered.ts';
import type { Istio } from '../resources/istio.ts';
import { idOf, type ResourceOf } from '../resources/kinds.ts';
import { delegatedRules } from './delegation.ts';
import { qualifyHost } from './host.ts';
import { byAge, objects } from './objects.ts';
import { meshSettings } from './settings.ts';

type Spec = Istio<'istio.networking.v1alpha3.VirtualService'>;
type HttpRule = Istio<'istio.networking.v1alpha3.HTTPRoute'>;
export type Destination = Istio<'istio.networking.v1alpha3.Destination'>;

/** The gateway name that stands for all sidecars. */
export const MESH_GATEWAY = 'mesh';

/** A VirtualService with full host and gateway names, and with its delegates' rules in place. */
export interface VirtualService extends Pick<Spec, 'http' | 'tcp' | 'tls'> {
  readonly id: ObjectId;
  readonly name: string;
  readonly namespace: string;
  readonly hosts: readonly string[];
  readonly gateways: readonly string[];
  /** `*`, or namespaces. */
  readonly exportTo: readonly string[];
  /** Its prefixes are of whole path elements, as an Ingress's are. */
  readonly byElement?: boolean;
}

const table = objects('VirtualService');

/** `namespace/name`, from that, `./name`, `name` or the older `name.namespace.svc...`. */
function qualifyGateway(gateway: string, namespace: string): string {
  if (gateway === MESH_GATEWAY) return gateway;
  if (gateway.includes('/')) return gateway.startsWith('./') ? `${namespace}${gateway.slice(1)}` : gateway;
  const [name, owner = namespace] = gateway.split('.');
  return `${owner}/${name}`;
}

function gatewaysOf({ metadata, spec }: ResourceOf<'VirtualService'>): string[] {
  return (spec.gateways ?? [MESH_GATEWAY]).map((gateway) => qualifyGateway(gateway, metadata.namespace));
}

/** Changes one field if it is there, and leaves an absent one absent, so that spreading cannot hide an inherited one. */
function update<Value extends object, Key extends keyof Value>(
  value: Value,
  key: Key,
  change: (old: NonNullable<Value[Key]>) => Value[Key],
): Value {
  const old = value[key];
  return old ? { ...value, [key]: change(old) } : value;
}

interface Rule {
  readonly match?: readonly { readonly gateways?: readonly string[] | undefined }[] | undefined;
  readonly route?: readonly { readonly destination?: Destination | undefined }[] | undefined;
  readonly mirrors?: Rule['route'];
  readonly mirror?: Destination | undefined;
}

function qualifyRule<Kind extends Rule>(rule: Kind, namespace: string): Kind {
  const destination = (old: Destination): Destination => update(old, 'host', (host) => qualifyHost(host, namespace));
  const destinations = (list: NonNullable<Rule['route']>): Rule['route'] =>
    list.map((item) => update(item, 'destination', destination));
  const matched = update<Rule, 'match'>(rule, 'match', (matches) =>
    matches.map((match) => update(match, 'gateways', (names) => names.map((name) => qualifyGateway(name, namespace)))),
  );
  return update(update(update(matched, 'route', destinations), 'mirrors', destinations), 'mirror', destination) as Kind;
}

const defaultExports = setting(
  'default route exports',
  (db) => meshSettings(db).defaultVirtualServiceExportTo ?? ['*'],
);

function exportsOf(db: Database, { metadata, spec }: ResourceOf<'VirtualService'>): readonly string[] {
  // Of the mesh's default, Istio reads only `.` and `*`, and `.` wins.
  const names = spec.exportTo ?? ['.', '*'].filter((name) => defaultExports(db).includes(name)).slice(0, 1);
  return names.map((name) => (name === '.' ? metadata.namespace : name));
}

export function httpRulesOf(db: Database, rule: HttpRule, namespace: string): HttpRule[] {
  const qualified = qualifyRule(rule, namespace);
  if (!rule.delegate) return [qualified];
  const delegate = table.named(db, rule.delegate.namespace ?? namespace, rule.delegate.name ?? '');
  if (!delegate || delegate.spec.hosts) return [];
  if (!exportsOf(db, delegate).some((name) => name === '*' || name === namespace)) return [];
  const rules = (delegate.spec.http ?? []).map((leaf) => qualifyRule(leaf, delegate.metadata.namespace));
  return from(field(delegate.spec, 'exportTo'), delegatedRules(qualified, rules));
}

export const virtualService = query('virtual service', (db, id: ObjectId): VirtualService | undefined => {
  const resource = table.get(db, id);
  if (!resource?.spec.hosts) return undefined;
  const { metadata, spec } = resource;
  const { name, namespace } = metadata;
  return {
    ...spec,
    ...from(field(metadata, 'name', 'namespace'), { id, name, namespace }),
    hosts: resource.spec.hosts.map((host) => qualifyHost(host, namespace)),
    gateways: gatewaysOf(resource),
    exportTo: exportsOf(db, resource),
    byElement: metadata.annotations?.[ROUTE_SEMANTICS] === 'ingress' || undefined,
    http: spec.http?.flatMap((rule) => httpRulesOf(db, rule, namespace)),
    tcp: spec.tcp?.map((rule) => qualifyRule(rule, namespace)),
    tls: spec.tls?.map((rule) => qualifyRule(rule, namespace)),
  };
});

const byGateway = table.index(gatewaysOf);
const meshBoundByNamespace = table.index((resource) =>
  gatewaysOf(resource).includes(MESH_GATEWAY) ? [resource.metadata.namespace] : [],
);

const byNamespaceNamed = table.index(({ metadata, spec: { exportTo = ['*'], http = [], tcp = [], tls = [] } }) => [
  ...(exportTo.includes('*') ? [] : [metadata.namespace, ...exportTo]),
  ...[...http, ...tcp, ...tls].flatMap(({ match = [] }) =>
    match.flatMap(({ sourceNamespace }) => sourceNamespace ?? []),
  ),
]);

/** Whether some VirtualService may route this namespace's clients unlike others. */
export function hasOwnRoutes(db: Database, namespace: string): boolean {
  return defaultExports(db).includes('.') || byNamespaceNamed(db, namespace).length > 0;
}

const resolveAll = chunkwise(
  'virtual services of a chunk',
  (db, resources: readonly ResourceOf<'VirtualService'>[], gateway: string) => {
    const all = present(resources.map((resource) => virtualService(db, idOf(resource))));
    if (gateway === MESH_GATEWAY) return all;
    // As in Istio, one that names a Gateway twice gives it its routes twice.
    return all.flatMap((each) => each.gateways.filter((name) => name === gateway).map(() => each));
  },
);

const boundTo = query('virtual services of a gateway', (db, gateway: string) =>
  resolveAll(db, byGateway(db, gateway), gateway),
);

const isPublic = ({ exportTo }: VirtualService): boolean => exportTo.includes('*');
const publicAmong = chunkFilter(isPublic);
const restrictedAmong = chunkFilter((each: VirtualService) => !isPublic(each));

/** Those that `viewer` may see: first its own private ones, then those exported to it by name, then the public ones. */
function visibleTo(viewer: string, all: readonly VirtualService[]): readonly VirtualService[] {
  const named = restrictedAmong(all).filter(({ exportTo }) => exportTo.includes(viewer) && !exportTo.includes('~'));
  if (!named.length) return publicAmong(all);
  return [
    ...named.filter(({ namespace }) => namespace === viewer),
    ...named.filter(({ namespace }) => namespace !== viewer),
    ...publicAmong(all),
  ];
}

export const virtualServicesFor = query('visible virtual services', (db, gateway: string, viewer: string) =>
  visibleTo(viewer, boundTo(db, gateway)),
);

/** Like `virtualServicesFor` the mesh, but it reads only some namespaces, so that edits in others cost nothing. */
export function meshVirtualServicesIn(
  db: Database,
  owners: readonly string[],
  viewer: string,
): readonly VirtualService[] {
  return visibleTo(
    viewer,
    resolveAll(db, owners.flatMap((owner) => meshBoundByNamespace(db, owner)).sort(byAge), MESH_GATEWAY),
  );
}
