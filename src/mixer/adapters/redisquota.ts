import type { QuotaParams } from '../../resources/mixer/params.ts';
import type { Adapter } from '../api.ts';
import { Counters, FULL } from './counters.ts';
import { limitFinder } from './quota-limits.ts';

export const redisquota: Adapter<QuotaParams> = {
  name: 'redisquota',
  async create(params, context) {
    const { now, warn } = context;
    const limitOf = limitFinder(params, 'FIXED_WINDOW');
    const { openStore } = await import('./redis-store.ts');
    const store = await openStore(params.redisServerUrl ?? '', context);
    // Without the store, requests are still limited, by each replica alone.
    const own = new Counters(() => warn(FULL));
    return {
      async allocate(instance, amount) {
        const limit = limitOf(instance);
        return store.allocate(limit, amount).catch((error: Error) => {
          warn(`its store does not answer, so each replica counts by itself: ${error.message}`);
          return own.allocate(limit, amount, now());
        });
      },
      release: (lease) => (own.release(lease) ? undefined : store.release(lease)),
      close: store.close,
    };
  },
};
