import type { QuotaParams } from '../../resources/mixer/params.ts';
import type { Adapter } from '../api.ts';
import { Counters, FULL } from './counters.ts';
import { limitFinder } from './quota-limits.ts';

export const memquota: Adapter<QuotaParams> = {
  name: 'memquota',
  create(params, { now, warn }) {
    const limitOf = limitFinder(params, 'ROLLING_WINDOW');
    const counters = new Counters(() => warn(FULL));
    return {
      allocate: (instance, amount) => counters.allocate(limitOf(instance), amount, now()),
      release: (lease) => void counters.release(lease),
    };
  },
};
