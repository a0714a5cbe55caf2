import type { DenierParams } from '../../resources/mixer/params.ts';
import { denial } from '../../view/mixer/verdicts.ts';
import type { Adapter, Verdict } from '../api.ts';

export const denier: Adapter<DenierParams> = {
  name: 'denier',
  create(params) {
    const refusal = denial(params);
    const verdict: Verdict = refusal ? { allow: false, ...refusal } : { allow: true };
    return { check: () => verdict, allocate: () => ({ granted: false }) };
  },
};
