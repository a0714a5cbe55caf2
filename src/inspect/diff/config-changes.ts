import { byPair } from '../../base/cached.ts';
import { differingMiddles } from '../../base/chunks.ts';
import { compareText, unique } from '../../base/collections.ts';
import type { Parts, ProxyConfig } from '../../compile/proxy-config.ts';
import { redact } from '../../envoy/redact.ts';
import type { Bootstrap } from '../../envoy/types.ts';
import { compare, type FieldChange } from './compare.ts';
import { type Drain, drainOf } from './drains.ts';

/** A proxy's config, with what BOOTSTRAP patches merge into its bootstrap. */
export interface Comparable extends ProxyConfig {
  readonly bootstrap?: Parts<Bootstrap>;
}

const TYPES = {
  listeners: 'listener',
  routes: 'route',
  clusters: 'cluster',
  endpoints: 'endpoints',
  extensionConfigs: 'extension config',
  bootstrap: 'bootstrap',
} as const;

type ChangeType = (typeof TYPES)[keyof typeof TYPES] | 'proxy';

/** What became of one resource, or of a whole proxy. */
export interface ResourceChange {
  readonly type: ChangeType;
  readonly name: string;
  readonly action: 'added' | 'removed' | 'changed';
  readonly fields?: readonly FieldChange[];
  /** The resource that was added. */
  readonly value?: object;
  /** For a listener, the connections that Envoy closes once its drain time is over. */
  readonly drains?: Drain;
}

interface Named {
  readonly name?: string;
  readonly clusterName?: string;
}

const nameOf = ({ name, clusterName }: Named): string => name ?? clusterName ?? '';

/** Stands for a resource or a list that one side lacks. */
const NOTHING: never[] = [];

const resourceChange = byPair((before: Named, after: Named, type: ChangeType): ResourceChange | undefined => {
  if (before === NOTHING) return { type, name: nameOf(after), action: 'added', value: redact(after) };
  const name = nameOf(before);
  if (after === NOTHING) return { type, name, action: 'removed', drains: type === 'listener' ? 'all' : undefined };
  const fields = compare(before, after);
  if (!fields.length) return undefined;
  return {
    type,
    name,
    action: 'changed',
    fields,
    drains: type === 'listener' ? drainOf(before, after, fields) : undefined,
  };
});

const listChanges = byPair((before: readonly Named[], after: readonly Named[], type: ChangeType): ResourceChange[] => {
  const byName = (list: readonly Named[]): Map<string, Named> => new Map(list.map((one) => [nameOf(one), one]));
  const middles = differingMiddles(before, after);
  const [olds, news] = [byName(middles[0]), byName(middles[1])];
  return unique([...olds.keys(), ...news.keys()]).flatMap((name) => {
    const [old = NOTHING as Named, now = NOTHING as Named] = [olds.get(name), news.get(name)];
    return old === now ? [] : (resourceChange(old, now, type) ?? []);
  });
});

/** Proxies share parts, so each pair of parts is compared once. Only if names move between parts are they joined. */
const partChanges = byPair((before: Parts<Named>, after: Parts<Named>, type: ChangeType): readonly ResourceChange[] => {
  const inStep = before.length === after.length;
  let changes = inStep
    ? before.flatMap((part, at) => (part === after[at] ? [] : listChanges(part, after[at] ?? [], type)))
    : [];
  if (!inStep || new Set(changes.map(({ name }) => name)).size < changes.length) {
    const own = (parts: Parts<Named>, others: Parts<Named>): Named[] =>
      parts.filter((part) => !others.includes(part)).flat();
    changes = listChanges(own(before, after), own(after, before), type);
  }
  return changes.toSorted((a, b) => compareText(a.name, b.name));
});

/** The resources that differ between two configs of a proxy, by type and name. Equal changes are often one object. */
export function configChanges(before: Comparable, after: Comparable): ResourceChange[] {
  if (before === after) return [];
  return Object.entries(TYPES).flatMap(([key, type]) => {
    const [old = NOTHING, now = NOTHING] = [before, after].map(
      (config) => config[key as keyof Comparable] as Parts<Named> | undefined,
    );
    return old === now ? [] : partChanges(old, now, type);
  });
}
