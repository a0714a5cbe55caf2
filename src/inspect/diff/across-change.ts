import { groupBy, uniqueBy } from '../../base/collections.ts';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { equal } from '../../base/equal.ts';
import { intern } from '../../base/query.ts';
import type { Compiler } from '../../compile/compiler.ts';
import { type Comparable, configChanges } from './config-changes.ts';
import type { Configs } from './groups.ts';
import { type Likeness, likenessOf } from './likeness.ts';
import { snapshotOf } from './snapshot.ts';

export type Side = 'before' | 'after';

interface Member {
  readonly id: string;
  readonly likeness: Likeness;
}

/** The first member, and enough others that each name which varies among them differs from the first's at least once. */
function probesOf([first, ...others]: readonly [Member, ...Member[]]): string[] {
  const { names } = first.likeness;
  let unvaried = Object.keys(names);
  const probes = others.toReversed().filter(({ likeness }) => {
    const count = unvaried.length;
    unvaried = unvaried.filter((key) => likeness.names[key] === names[key]);
    return unvaried.length < count;
  });
  return [first, ...probes].map(({ id }) => id);
}

/**
 * Each proxy's config on both sides of a change, good for `groupChanges` and nothing else. `goTo` puts the compiler on a
 * side. Of proxies that differ only in their names, a few are compiled; if the change does the same to those, it does not
 * involve their names, and one pair of configs stands for all. Call it inside `Database.update`, so that nothing is evicted.
 */
export function compileAcross(
  compiler: Compiler,
  goTo: (side: Side) => void,
): Record<Side, Configs> & { readonly diagnostics: readonly Diagnostic[] } {
  const { db } = compiler;
  const configs = { before: new Map<string, Comparable>(), after: new Map<string, Comparable>() };
  const diagnostics: Diagnostic[] = [];
  const describe = (side: Side): Map<string, Likeness> => {
    goTo(side);
    return new Map(compiler.proxies().map((proxy) => [proxy.id, likenessOf(db, proxy)]));
  };
  const compile = (side: Side, ids: ReadonlySet<string>): void => {
    goTo(side);
    const snapshot = snapshotOf(
      compiler,
      compiler.proxies().filter(({ id }) => ids.has(id)),
    );
    for (const [id, config] of snapshot.configs) configs[side].set(id, config);
    if (side === 'after') diagnostics.push(...snapshot.diagnostics);
  };

  const [olds, news] = [describe('before'), describe('after')];
  const members = [...news].map(([id, likeness]) => ({ id, likeness }));
  const kinds = groupBy(members, ({ id, likeness }) => {
    const old = olds.get(id);
    return old && equal(old.own, likeness.own) ? intern(db, [old.shape, likeness.shape]) : id;
  });
  const samples = [...kinds.values()].map((alike) => ({ ids: alike.map(({ id }) => id), probes: probesOf(alike) }));
  const probed = new Set([
    ...samples.flatMap(({ probes }) => probes),
    ...[...olds.keys()].filter((id) => !news.has(id)),
  ]);
  compile('after', probed);
  compile('before', probed);

  const rest = new Set<string>();
  for (const { ids, probes } of samples.filter((each) => each.ids.length > each.probes.length)) {
    const pairs = probes.map((id) => [configs.before.get(id), configs.after.get(id)] as [Comparable, Comparable]);
    const effects = pairs.map((pair) => configChanges(...pair));
    const [[before, after]] = pairs as [[Comparable, Comparable]];
    const agree = effects.every((effect) => equal(effect, effects[0]));
    for (const id of ids) {
      if (!agree) rest.add(id);
      configs.before.set(id, before);
      configs.after.set(id, after);
    }
  }
  if (rest.size) for (const side of ['before', 'after'] as const) compile(side, rest);
  return {
    ...configs,
    diagnostics: uniqueBy(diagnostics, ({ code, object, message }) => `${code} ${object} ${message}`),
  };
}
