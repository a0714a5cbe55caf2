import { Registry } from 'prom-client';
import { type MetricParams, millisecondsOf, type PrometheusParams } from '../../resources/mixer/params.ts';
import type { Adapter, Context } from '../api.ts';
import { MIXER_LIMITS } from '../limits.ts';
import { familyName, MetricFamily } from './metric-family.ts';

interface Shared {
  readonly family: MetricFamily;
  readonly definition: string;
  readonly users: Set<Context>;
}

/** All handlers show their metrics on one page, so those that define the same one share it. */
export function prometheus(): Adapter<PrometheusParams> {
  const families = new Map<string, Shared>();

  function claim(params: MetricParams, user: Context): MetricFamily | undefined {
    const name = familyName(params);
    const definition = JSON.stringify([params.kind, params.labelNames, params.buckets]);
    let shared = families.get(name);
    if (shared?.definition !== definition) {
      const rival = [...(shared?.users ?? [])].find((each) => each === user || each.name !== user.name);
      if (rival) return void user.warn(`${rival.name} already defines ${name} in another way, so this one is left out`);
      shared = { family: new MetricFamily(params), definition, users: new Set() };
      families.set(name, shared);
    }
    shared.users.add(user);
    return shared.family;
  }

  return {
    name: 'prometheus',
    create({ metrics = [], metricsExpirationPolicy }, context) {
      const life = millisecondsOf(metricsExpirationPolicy?.metricsExpiryDuration) || Infinity;
      const own = metrics.map((each) => ({ instanceName: each.instanceName, family: claim(each, context) }));
      return {
        report(instances) {
          const expires = context.now() + life;
          for (const instance of instances) {
            for (const { instanceName, family } of own) {
              if (instance.template !== 'metric' || instance.name !== instanceName || !family) continue;
              const value = Number(instance.value);
              if (!Number.isFinite(value)) context.warn(`a value of ${instanceName} is no number, and is left out`);
              else if (!family.record(instance.dimensions, value, expires))
                context.warn(
                  `${instanceName} has ${MIXER_LIMITS.labelSets} label sets, so further ones count as "overflow"`,
                );
            }
          }
        },
        close() {
          for (const [name, { users }] of families) if (users.delete(context) && !users.size) families.delete(name);
        },
      };
    },
    metrics() {
      const registry = new Registry();
      for (const { family, users } of families.values()) {
        const [user] = users;
        family.expire(user?.now() ?? 0);
        registry.registerMetric(family.metric);
      }
      return registry.metrics();
    },
  };
}
