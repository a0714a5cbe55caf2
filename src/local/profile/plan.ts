import { groupBy, unique } from '../../base/collections.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { equal } from '../../base/equal.ts';
import { groupChanges } from '../../inspect/diff/groups.ts';
import { snapshotOf } from '../../inspect/diff/snapshot.ts';
import { idOf } from '../../resources/kinds.ts';
import type { Inputs } from '../../sources/files.ts';
import type { EnvoyFilter } from '../../view/patch.ts';
import { Model } from '../sandbox/model.ts';
import { hasRun } from '../sandbox/reach.ts';
import type { Request } from '../sandbox/request.ts';
import { Sandbox, type SandboxOptions } from '../sandbox/sandbox.ts';
import type { Skipped } from './result.ts';
import { type Orders, Scout, type Sortie } from './scout.ts';

/** One thing to measure, and where. */
export interface Subject {
  /** None for the whole change from the base. */
  readonly object?: ObjectId;
  readonly request: Request;
  readonly proxies: readonly string[];
}

export interface PlanOptions extends Orders, Pick<SandboxOptions, 'envoy' | 'adapter' | 'onDiagnostic'> {
  /** By default all, or with a base those that differ from it. */
  readonly filters?: readonly EnvoyFilter[];
  readonly base?: Inputs;
}

/** Each one doubles the Envoys on the way. */
const SUBJECTS_AT_ONCE = 4;

function differingObjects(before: Inputs, after: Inputs): ObjectId[] {
  const [olds, news] = [groupBy(before.changes, ({ id }) => id), groupBy(after.changes, ({ id }) => id)];
  return unique([...olds.keys(), ...news.keys()]).filter((id) => !equal(olds.get(id), news.get(id)));
}

/** The proxies that both versions have and whose config differs, grouped by equal effect. */
function changedProxies(model: Model, base: Model): (readonly string[])[] {
  const configsOf = ({ plain }: Model) => snapshotOf(plain, plain.proxies()).configs;
  const groups = groupChanges(configsOf(base), configsOf(model));
  return groups.filter(({ changes }) => changes[0]?.type !== 'proxy').map(({ proxies }) => proxies);
}

/** Batches of subjects that share a request, and what no request reaches. */
export async function planProfile(
  model: Model,
  options: PlanOptions,
): Promise<{ batches: Subject[][]; skipped: Skipped[] }> {
  const { base, envoy, adapter, onDiagnostic } = options;
  const differing = base && differingObjects(base, model.inputs);
  const filters = options.filters ?? model.filters.filter((filter) => differing?.includes(idOf(filter)) ?? true);
  const subjects: Subject[] = [];
  const skipped: Skipped[] = [];
  const sandbox = await Sandbox.open({ inputs: model.inputs, envoy, adapter, observed: true, onDiagnostic });
  try {
    const scout = new Scout(model, sandbox, options);
    const add = (
      { request, reaches }: Sortie,
      fits: (reach: Sortie['reaches'][number]) => boolean,
      object?: ObjectId,
    ): void => void subjects.push({ object, request, proxies: reaches.filter(fits).map(({ proxy }) => proxy) });
    for (const filter of filters) {
      const found = await scout.reachFilter(filter);
      if ('reason' in found) skipped.push({ object: idOf(filter), ...found });
      else add(found, (reach) => hasRun(filter, reach), idOf(filter));
    }
    const earlier = base && new Model(base, model.namespace);
    for (const group of earlier ? changedProxies(model, earlier) : []) {
      if (options.proxies && !group.some((proxy) => options.proxies?.includes(proxy))) continue;
      const found = await scout.reachProxies(group, differing ?? []);
      const object = `the change to ${group[0]}`;
      if ('reason' in found) skipped.push({ object, ...found });
      else if (earlier?.plans.some(({ id }) => id === found.request.from))
        add(found, ({ proxy }) => group.includes(proxy));
      else
        skipped.push({ object, reason: `its caller, ${found.request.from}, is not in the base; give another request` });
    }
  } finally {
    await sandbox.close();
  }
  const batches = [...groupBy(subjects, ({ request }) => request).values()].flatMap((alike) =>
    Array.from({ length: Math.ceil(alike.length / SUBJECTS_AT_ONCE) }, (_, at) =>
      alike.slice(at * SUBJECTS_AT_ONCE, (at + 1) * SUBJECTS_AT_ONCE),
    ),
  );
  return { batches, skipped };
}
