import type { Adapter } from '../api.ts';
import { denier } from './denier.ts';
import { listchecker } from './listchecker.ts';
import { memquota } from './memquota.ts';
import { prometheus } from './prometheus.ts';
import { redisquota } from './redisquota.ts';
import { stdio } from './stdio.ts';

export const builtInAdapters = (): Adapter[] => [denier, listchecker, memquota, redisquota, prometheus(), stdio];
