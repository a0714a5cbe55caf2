import type { DatabaseMode } from '../../base/database.ts';
import { type Blame, type BlameQuery, blameProxy } from '../blame/blame.ts';
import { findProxy } from '../find-proxy.ts';
import { type Inspection, refuseDumps } from '../inspection.ts';

export const modeFor = (): DatabaseMode => 'recording';

export function answer(inspection: Inspection, question: BlameQuery & { readonly proxy?: string }): Blame {
  refuseDumps(inspection, 'blame');
  return blameProxy(inspection, findProxy(inspection.proxies, question.proxy ?? '', question.namespace), question);
}
