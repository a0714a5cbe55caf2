import { present } from '../../base/collections.ts';
import { type Diagnostic, formatPlace } from '../../base/diagnostic.ts';
import { FIGURES, type Figure } from '../profile/figures.ts';
import { type MeasureOptions, profileModel } from '../profile/profile.ts';
import type { Cost, FilterCost, ProxyCost } from '../profile/result.ts';
import type { Model } from '../sandbox/model.ts';
import type { Place } from './place.ts';
import type { CostSpec } from './spec.ts';
import { toBytes, toMilliseconds, toPercent } from './units.ts';

type Row = ProxyCost & Partial<FilterCost>;

interface Limit {
  readonly key: keyof CostSpec;
  readonly figure: Figure;
  readonly most: number;
}

function limitsOf({ cpu, p50, p99, memory }: CostSpec): Limit[] {
  const limit = (key: Limit['key'], figure: Figure, most: number): Limit => ({ key, figure, most });
  return present([
    !!cpu &&
      (cpu.endsWith('%')
        ? limit('cpu', 'cpuPercent', toPercent(cpu))
        : limit('cpu', 'cpuMicroseconds', toMilliseconds(cpu) * 1000)),
    !!p50 && limit('p50', 'p50Milliseconds', toMilliseconds(p50)),
    !!p99 && limit('p99', 'p99Milliseconds', toMilliseconds(p99)),
    !!memory && limit('memory', 'memoryBytes', toBytes(memory)),
  ]);
}

/** Identical processes differ by about this share, and one pair of twins may agree better by luck. */
const LEAST_NOISE = 0.03;

/** Only what is over its budget by more than the noise. */
export function isOver(cost: Cost, figure: Figure, most: number): boolean {
  const least = LEAST_NOISE * (figure === 'cpuPercent' ? 100 : cost.baseline[figure]);
  return cost[figure] - Math.max(cost.noise[figure], least) > most;
}

const subjectOf = ({ object = 'the change', proxy }: Row): string => `${object} on ${proxy}`;

const figureOf = (row: Row, figure: Figure): string => {
  const { format, name } = FIGURES[figure];
  return `${format(row[figure])} ±${format(row.noise[figure])} ${name}`;
};

export async function checkCost(
  model: Model,
  spec: CostSpec,
  place: Place,
  options: MeasureOptions,
): Promise<{ failures: Diagnostic[]; notes: string[]; costs: Row[] }> {
  const { filter, proxy } = spec;
  const base = filter ? undefined : options.base;
  const filters = filter ? [place.at('filter').resolve(() => model.filterNamed(filter))] : base && [];
  const proxies = proxy === undefined ? undefined : place.at('proxy').resolve(() => model.proxiesNamed(proxy));
  const limits = limitsOf(spec);
  const measure = async () => {
    const { filters: own, changes = [], skipped } = await profileModel(model, { ...options, base, filters, proxies });
    const costs: Row[] = [...own, ...changes];
    const excesses = costs.flatMap((row) =>
      limits
        .filter(({ figure, most }) => isOver(row, figure, most))
        .map((limit) => ({ row, ...limit, id: `${subjectOf(row)} ${limit.key}` })),
    );
    return { costs, skipped, excesses };
  };
  const first = await measure();
  // New processes must agree, so that no stall of the machine fails a test.
  const { costs, skipped, excesses } = first.excesses.length ? await measure() : first;
  const over = excesses
    .filter(({ id }) => first.excesses.some((each) => each.id === id))
    .map(({ row, key, figure }) => {
      const where = row.object ? `; it is at ${formatPlace(model.place({ object: row.object, path: [] }))}` : '';
      return place.at(key).failure(`${subjectOf(row)} adds ${figureOf(row, figure)}, but the budget is ${spec[key]}`, {
        note: `measured twice, with ${row.request}${where}`,
      });
    });
  // A budget that nothing was held to has not been kept.
  const unmet = skipped.filter(({ idle }) => filter || (!idle && (!options.request || !costs.length)));
  return {
    costs,
    failures: [...over, ...unmet.map(({ object, reason }) => place.failure(`${object} was not measured: ${reason}`))],
    notes: costs.length
      ? costs.map(
          (row) =>
            `${subjectOf(row)} adds ${limits.map(({ figure }) => figureOf(row, figure)).join(', ')}${row.note ? `; ${row.note}` : ''}`,
        )
      : ['there is nothing to measure'],
  };
}
