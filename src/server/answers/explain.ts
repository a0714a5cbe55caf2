import type { DatabaseMode } from '../../base/database.ts';
import type { Compiler } from '../../compile/compiler.ts';
import type { Explanation } from '../../inspect/explain/explanation.ts';
import { explainFilters } from '../../inspect/explain/filters.ts';
import { explainObject } from '../../inspect/explain/other-kinds.ts';
import { findObject, writtenObjects } from '../../inspect/find-object.ts';
import { type Inspection, refuseDumps } from '../../inspect/inspection.ts';
import { findProxy } from '../find-proxy.ts';

interface Question {
  /** Without one, every EnvoyFilter. */
  readonly object?: string;
  readonly proxy?: string;
  readonly namespace?: string;
}

export const modeFor = (): DatabaseMode => 'explaining';

export function answer(whole: Inspection, { object, proxy, namespace }: Question): Explanation {
  const { source, proxies } = whole;
  const inspection = proxy === undefined ? whole : { ...whole, proxies: [findProxy(proxies, proxy, namespace)] };
  const resource = object === undefined ? undefined : findObject(source.db, object, namespace);
  if (resource && resource.kind !== 'EnvoyFilter') refuseDumps(whole, `explaining a ${resource.kind}`);
  const explanation =
    resource && resource.kind !== 'EnvoyFilter'
      ? explainObject(source as Compiler, inspection, resource)
      : explainFilters(inspection, resource ? [resource] : writtenObjects(source.db, 'EnvoyFilter'));
  if (proxy === undefined) return explanation;
  const idle = `it does not reach ${inspection.proxies[0]?.id}`;
  return { ...explanation, objects: explanation.objects.map((each) => (each.idle ? { ...each, idle } : each)) };
}
