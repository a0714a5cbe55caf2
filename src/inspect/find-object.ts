import { compareText, uniqueBy } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import type { ObjectId } from '../base/diagnostic.ts';
import { GlassmeshError } from '../base/error.ts';
import { refusals } from '../compile/refusals.ts';
import { redactText } from '../envoy/redact.ts';
import { objects } from '../mesh/objects.ts';
import { listValues } from '../patch/miss.ts';
import { EARLY_ROUTING_VERSIONS } from '../resources/early/routing.ts';
import { idOf, type Kind, type Resource, type ResourceOf, SPEC_TYPES } from '../resources/kinds.ts';
import { MIXER_KINDS } from '../resources/mixer/kinds.ts';
import { nearest } from '../resources/nearest.ts';

/** The kinds that can be named. A bare name means an EnvoyFilter, if one has it. */
const KINDS = [
  ...new Set([
    'EnvoyFilter',
    ...Object.keys(SPEC_TYPES),
    'Service',
    'ConfigMap',
    'Ingress',
    ...Object.keys(EARLY_ROUTING_VERSIONS),
    ...MIXER_KINDS,
  ]),
] as Kind[];

/** As kubectl has them. */
const SHORT_NAMES: Readonly<Record<string, Kind>> = {
  ap: 'AuthorizationPolicy',
  cm: 'ConfigMap',
  dr: 'DestinationRule',
  gw: 'Gateway',
  ing: 'Ingress',
  pa: 'PeerAuthentication',
  ra: 'RequestAuthentication',
  se: 'ServiceEntry',
  svc: 'Service',
  vs: 'VirtualService',
  we: 'WorkloadEntry',
  wg: 'WorkloadGroup',
};

function kindNamed(text: string): Kind | undefined {
  const [word = ''] = text.toLowerCase().split('.');
  const singular = word
    .replace('-', '')
    .replace(/ies$/, 'y')
    .replace(/(?<=ss)es$|(?<!s)s$/, '');
  return Object.hasOwn(SHORT_NAMES, word)
    ? SHORT_NAMES[word]
    : KINDS.find((kind) => [word, singular].includes(kind.toLowerCase()));
}

/** The objects of a kind as last written, the refused ones too, by id. */
export function writtenObjects<K extends Kind>(db: Database, kind: K): ResourceOf<K>[] {
  const refused = refusals.all(db).flatMap(({ partial }) => (partial.kind === kind ? [partial] : []));
  const all = uniqueBy<Resource>(
    [
      ...refused,
      ...objects(kind)
        .all(db)
        .filter(({ loweredFrom }) => !loweredFrom),
    ],
    idOf,
  );
  return all.sort((a, b) => compareText(idOf(a), idOf(b))) as ResourceOf<K>[];
}

export function storedObject(db: Database, id: ObjectId): Resource | undefined {
  return objects(id.slice(0, id.indexOf('/')) as Kind).get(db, id);
}

export function descriptionOf({ metadata }: Resource): string | undefined {
  const text = metadata.annotations?.['glassmesh/description']?.trim();
  return text ? redactText(text) : undefined;
}

/** The object that people mean by `[KIND/]NAMESPACE/NAME`, `[KIND/]NAME.NAMESPACE` or `[KIND/]NAME`. */
export function findObject(db: Database, text: string, inNamespace?: string): Resource {
  const slash = text.indexOf('/');
  const kind = slash > 0 ? kindNamed(text.slice(0, slash)) : undefined;
  const wanted = kind ? text.slice(slash + 1) : text;
  const all = (kind ? [kind] : KINDS).flatMap((each): Resource[] => writtenObjects(db, each));
  const named = all.filter(
    ({ metadata: { name, namespace } }) =>
      wanted === `${namespace}/${name}` ||
      wanted === `${name}.${namespace}` ||
      (wanted === name && namespace === (inNamespace ?? namespace)),
  );
  const filters = named.filter((each) => each.kind === 'EnvoyFilter');
  const found = filters.length ? filters : named;
  const [first] = found;
  if (first && found.length === 1) return first;
  if (first) {
    throw new GlassmeshError('ambiguous-object', `"${text}" could be any of ${listValues(found.map(idOf))}`, {
      help: 'name one in full, as KIND/NAMESPACE/NAME',
    });
  }
  const names = all.map(({ metadata }) => metadata.name);
  const name = nearest(wanted.slice(wanted.lastIndexOf('/') + 1), names);
  const similar = all.filter(({ metadata }) => metadata.name === name).map(idOf);
  const known = all.length ? `the input has ${listValues(all.map(idOf))}` : 'the input has none';
  const workload = /^(deploy|po|sts|statefulset|ds|daemonset)\w*\//i.test(text);
  throw new GlassmeshError('unknown-object', `there is no ${kind ?? 'object'} "${wanted}"`, {
    help: workload
      ? 'for a workload, use `glassmesh describe`'
      : similar.length
        ? `did you mean ${listValues(similar)}?`
        : known,
  });
}
