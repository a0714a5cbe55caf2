import { unique } from '../../base/collections.ts';
import { someOf } from '../../base/words.ts';
import type { Inputs } from '../../sources/files.ts';
import { type Model, replacing } from '../sandbox/model.ts';
import { describeRequest } from '../sandbox/request.ts';
import { type Measurement, measure } from './measure.ts';
import { type PlanOptions, planProfile, type Subject } from './plan.ts';
import type { Cost, FilterCost, Profile, ProfileProgress, ProxyCost } from './result.ts';
import { costOf, type Readings } from './statistics.ts';

export interface MeasureOptions extends PlanOptions {
  /** How long each batch of filters is measured. */
  readonly seconds?: number;
  readonly onProgress?: (progress: ProfileProgress) => void;
}

const SECONDS = 10;
/** Of the progress. */
const PLANNING_SHARE = 0.1;

function noteOn(changed: Measurement, plain: Measurement): string | undefined {
  if (changed.outcome !== plain.outcome)
    return `requests get ${changed.outcome} with it and ${plain.outcome} without, so the work differs`;
  return /^([45]|no)/.test(changed.outcome)
    ? `requests get ${changed.outcome}, so part of the work may be left out`
    : undefined;
}

async function measureBatch(
  model: Model,
  subjects: readonly Subject[],
  options: MeasureOptions,
  report: (done: number) => void,
): Promise<{ noise: number[]; costs: (ProxyCost & Partial<FilterCost>)[] }> {
  const { inputs } = model;
  const { base, seconds = SECONDS } = options;
  const versions = [inputs, inputs];
  const add = (version: Inputs): number => versions.push(version) - 1;
  let whole: number | undefined;
  const pairs = subjects.map(({ object, proxies }) => {
    if (!object) whole ??= add(base as Inputs);
    const isOld = object && base?.changes.some(({ id }) => id === object);
    const plain = object ? add(replacing(inputs, [object])) : (whole as number);
    return { object, proxies, plain, old: isOld ? add(replacing(inputs, [object], base)) : undefined };
  });
  const { request } = subjects[0] as Subject;
  const proxies = unique(subjects.flatMap((each) => each.proxies));
  const all = await measure(versions, { request, way: model.wayOf(request), proxies }, { ...options, seconds }, report);
  const read = (version: number, proxy: string): Readings => all[version]?.readings.get(proxy) as Readings;
  const cost = (changed: number, plain: number, proxy: string): Cost =>
    costOf(read(changed, proxy), read(plain, proxy), [read(0, proxy), read(1, proxy)]);
  return {
    noise: proxies.map((proxy) => cost(1, 0, proxy).noise.cpuPercent),
    costs: pairs.flatMap(({ object, proxies: own, plain, old }) =>
      own.map((proxy) => ({
        object,
        proxy,
        ...cost(0, plain, proxy),
        base: old === undefined ? undefined : cost(old, plain, proxy),
        request: describeRequest(request),
        requests: read(0, proxy).latencies.length,
        note: noteOn(all[0] as Measurement, all[plain] as Measurement),
      })),
    ),
  };
}

/** What each EnvoyFilter costs, on Envoys of its own. It runs the input's Lua. */
export async function profileModel(model: Model, options: MeasureOptions): Promise<Profile> {
  const { onProgress, base } = options;
  onProgress?.({ message: 'finding requests', done: 0 });
  const { batches, skipped } = await planProfile(model, options);
  const results = [];
  for (const [at, subjects] of batches.entries()) {
    const message = `measuring ${someOf(unique(subjects.flatMap(({ proxies }) => proxies)), 2)}`;
    const report = (done: number): void =>
      onProgress?.({ message, done: PLANNING_SHARE + ((1 - PLANNING_SHARE) * (at + done)) / batches.length });
    report(0);
    results.push(await measureBatch(model, subjects, options, report));
  }
  const costs = results.flatMap((each) => each.costs).sort((a, b) => b.cpuPercent - a.cpuPercent);
  return {
    noisePercent: Math.max(0, ...results.flatMap(({ noise }) => noise)),
    filters: costs.filter((each): each is FilterCost => each.object !== undefined),
    changes: base && costs.filter(({ object }) => object === undefined),
    skipped,
  };
}
