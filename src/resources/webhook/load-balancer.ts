import type { Istio } from '../istio.ts';
import { quote, type Report } from '../report.ts';
import { mustBe } from '../syntax.ts';
import { between, distinct, duration, notEmpty } from './values.ts';

type LoadBalancer = Istio<'istio.networking.v1alpha3.LoadBalancerSettings'>;

export function checkLoadBalancer(
  { consistentHash, localityLbSetting, warmup }: LoadBalancer,
  ejects: boolean,
  report: Report,
): void {
  if (consistentHash) checkHash(consistentHash, report.at('consistentHash'));
  if (localityLbSetting) checkLocalities(localityLbSetting, ejects, report.at('localityLbSetting'));
  report.at('warmup').fields(warmup, ['duration'], duration);
  report
    .at('warmup')
    .fields(warmup, ['aggression'], (value: number) => (value < 1 ? mustBe(value, '1 or more') : undefined));
}

const LARGEST_TABLE = 5_000_010;

function hasFactor(size: number): boolean {
  for (let factor = 2; factor * factor <= size; factor++) if (size % factor === 0) return true;
  return false;
}

function checkHash(hash: NonNullable<LoadBalancer['consistentHash']>, report: Report): void {
  if (hash.httpCookie) report.at('httpCookie', 'name').check(notEmpty(hash.httpCookie.name ?? ''));
  const checkAttribute = distinct();
  report.at('httpCookie').each('attributes', hash.httpCookie?.attributes, ({ name = '' }, at) => {
    at.at('name').check(notEmpty(name));
    checkAttribute(name, at.at('name'));
  });
  if (hash.minimumRingSize) {
    report.at('minimumRingSize').warn('is deprecated', { code: 'deprecated', help: 'use ringHash.minimumRingSize' });
    report.forbid(hash, ['ringHash', 'maglev'], 'with minimumRingSize');
  }
  const size = Number(hash.maglev?.tableSize ?? 0);
  if (hash.maglev && (!size || size > LARGEST_TABLE || hasFactor(size))) {
    report.at('maglev', 'tableSize').error(mustBe(size, `a prime number up to ${LARGEST_TABLE}, such as 65537`));
  }
}

const TOPOLOGY_LABELS = ['topology.kubernetes.io/region', 'topology.kubernetes.io/zone', 'topology.istio.io/subzone'];

export function checkLocalities(
  setting: Istio<'istio.networking.v1alpha3.LocalityLoadBalancerSetting'>,
  ejects: boolean,
  report: Report,
): void {
  const { distribute, failover, failoverPriority } = setting;
  if (failover) {
    report.forbid(setting, ['distribute'], 'with failover');
    report.fields(setting, ['failoverPriority'], (key: string) =>
      TOPOLOGY_LABELS.includes(key) ? `cannot be ${key} beside failover` : undefined,
    );
  }
  if ((failover || failoverPriority) && !ejects) {
    report
      .at(failover ? 'failover' : 'failoverPriority')
      .warn('has no effect without outlierDetection', { code: 'no-effect' });
  }
  report.each('failover', failover, (pair, at) => {
    if (pair.from === pair.to) at.error('must go from one region to another');
    at.fields(pair, ['from', 'to'], (region: string) =>
      /[/*]/.test(region) ? mustBe(region, 'a region alone, without "/" or "*"') : undefined,
    );
  });
  const checkSource = disjointLocalities();
  report.each('distribute', distribute, ({ from = '', to = {} }, at) => {
    at.at('from').check(checkSource(from));
    const checkTarget = disjointLocalities();
    for (const [locality, weight] of Object.entries(to))
      at.at('to', locality).check(checkTarget(locality) ?? between(1, 100)(weight));
    const total = Object.values(to).reduce((sum, weight) => sum + weight, 0);
    if (total !== 100) at.at('to').error(`has weights that add up to ${total}, not to 100`);
  });
}

/** Gives a check of `region/zone/subzone` patterns that refuses one which overlaps an earlier one. */
function disjointLocalities(): (locality: string) => string | undefined {
  const whole = new Set<string>();
  const touched = new Set<string>();
  return (locality) => {
    const parts = locality.split('/');
    if (locality.slice(0, -1).includes('*') || parts.slice(0, 3).includes('')) {
      return `has the locality ${quote(locality)}, but must have region/zone/subzone, with "*" only at the end`;
    }
    const [region, zone = '*'] = parts;
    const covering = ['*/*', `${region}/*`, `${region}/${zone}`, `${region}/${zone}/*`];
    // A closing "*" claims what it covers from then on, but Istio lets it follow a narrower pattern.
    const overlaps = touched.has(locality) || covering.some((wider) => whole.has(wider));
    whole.add(parts.length === 1 ? `${region}/*` : locality);
    touched.add(`${region}`).add(`${region}/${zone}`).add(locality);
    return overlaps ? `has the locality ${quote(locality)}, which overlaps an earlier one` : undefined;
  };
}
