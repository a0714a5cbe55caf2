import { compareText, uniqueBy } from '../../base/collections.ts';
import type { Compiled, Compiler } from '../../compile/compiler.ts';
import { isPolicy } from '../../compile/refusals.ts';
import { redactText } from '../../envoy/redact.ts';
import { idOf, type Resource } from '../../resources/kinds.ts';
import { resolveProxy } from '../../view/proxy.ts';
import { type Change, summarize } from '../change-summary.ts';
import { type Configs, groupChanges } from '../diff/groups.ts';
import { descriptionOf } from '../find-object.ts';
import { type Inspection, positionOf } from '../inspection.ts';
import type { ExplainRow, Explanation } from './explanation.ts';
import { reachOf, whyRefused } from './reach.ts';

function inWords(changes: readonly Change[]): string {
  const counts = new Map<string, number>();
  for (const { action, type, count } of changes) {
    const key = `${action} ${type}`;
    counts.set(key, (counts.get(key) ?? 0) + count);
  }
  return [...counts].map(([key, count]) => `${key}: ${count}`).join(', ');
}

const configsOf = (compiled: ReadonlyMap<string, Compiled>): Configs =>
  new Map([...compiled].map(([id, { meshConfig }]) => [id, meshConfig]));

/** What an object makes is how each proxy differs from itself without it. This takes the object out of `compiler`. */
export function explainObject(
  compiler: Compiler,
  { proxies, place, locate }: Inspection,
  resource: Resource,
): Explanation {
  const { db } = compiler;
  const object = idOf(resource);
  const position = positionOf(place, object);
  const reach = reachOf(db, resource);
  const refusal = whyRefused(db, resource);
  // A refused policy still acts, by closing what it would have guarded.
  const acts = !refusal || isPolicy(resource);
  const reached = proxies.filter((identity) => acts && reach.includes(resolveProxy(db, identity)));
  const rivals = new Map(reached.map((identity) => [identity.id, reach.rivalOn?.(resolveProxy(db, identity))]));

  // While they are watched, the second compilation shares with the first all that the object has no part in.
  const versions: ReadonlyMap<string, Compiled>[] = [];
  const stop = db.watch(
    () => new Map(reached.map((identity) => [identity.id, compiler.compile(identity)])),
    (compiled) => versions.push(compiled),
  );
  compiler.apply([{ type: 'delete', id: object, kind: resource.kind }]);
  stop();
  const [present = new Map<string, Compiled>(), absent = present] = [versions[0], versions.at(-1)];

  const effects = new Map<string, Pick<ExplainRow, 'reason' | 'group' | 'changes'>>();
  for (const [group, { proxies: ids, changes }] of groupChanges(configsOf(absent), configsOf(present)).entries()) {
    const summary = summarize(changes);
    const reason = inWords(summary);
    for (const [at, id] of ids.entries()) effects.set(id, { reason, group, changes: at ? undefined : summary });
  }
  const rowOf = ([proxy, { withheld }]: [string, Compiled]): ExplainRow => {
    const about = { object, patch: null, proxy };
    const rival = rivals.get(proxy);
    if (withheld.includes(object) || refusal) {
      return {
        ...about,
        outcome: 'withheld',
        reason: redactText(refusal ?? 'Envoy would reject the result'),
        ...position,
      };
    }
    const effect = effects.get(proxy);
    if (effect) return { ...about, outcome: 'applied', ...effect, ...position };
    const reason =
      rival && rival !== object ? `${rival} is in force here` : (reach.whyIdle ?? 'the config is the same without it');
    return { ...about, outcome: 'no-effect', reason, ...position };
  };
  const found = [...present.values()].flatMap(({ diagnostics }) =>
    diagnostics.filter((each) => each.object === object),
  );
  const idle = reached.length ? undefined : redactText(refusal ?? reach.whyNone);
  return {
    objects: [{ object, description: descriptionOf(resource), ...position, idle }],
    rows: [...present].map(rowOf).sort((a, b) => compareText(a.proxy, b.proxy)),
    diagnostics: uniqueBy(found, ({ message }) => message).map((each) => locate(each)),
  };
}
