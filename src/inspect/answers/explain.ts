import type { DatabaseMode } from '../../base/database.ts';
import type { Compiler } from '../../compile/compiler.ts';
import type { Resource } from '../../resources/kinds.ts';
import { isMixerKind } from '../../resources/mixer/kinds.ts';
import type { MixerResource } from '../../resources/mixer/parts.ts';
import type { Explanation } from '../explain/explanation.ts';
import { explainFilters } from '../explain/filters.ts';
import { explainMixer } from '../explain/mixer.ts';
import { explainObject } from '../explain/other-kinds.ts';
import { findObject, writtenObjects } from '../find-object.ts';
import { findProxy } from '../find-proxy.ts';
import { type Inspection, refuseDumps } from '../inspection.ts';

interface Question {
  /** Without one, every EnvoyFilter and every rule of Mixer's. */
  readonly object?: string;
  readonly proxy?: string;
  readonly namespace?: string;
}

export const modeFor = (): DatabaseMode => 'explaining';

function explainOne(inspection: Inspection, resource: Resource): Explanation {
  if (resource.kind === 'EnvoyFilter') return explainFilters(inspection, [resource]);
  if (isMixerKind(resource.kind)) return explainMixer(inspection, [resource as MixerResource]);
  return explainObject(inspection.source as Compiler, inspection, resource);
}

function explainAll(inspection: Inspection): Explanation {
  const { db } = inspection.source;
  const filters = explainFilters(inspection, writtenObjects(db, 'EnvoyFilter'));
  const rules = explainMixer(inspection, writtenObjects(db, 'rule'));
  return {
    objects: [...filters.objects, ...rules.objects],
    rows: [...filters.rows, ...rules.rows],
    diagnostics: [...filters.diagnostics, ...rules.diagnostics],
  };
}

export function answer(whole: Inspection, { object, proxy, namespace }: Question): Explanation {
  const { source, proxies } = whole;
  const inspection = proxy === undefined ? whole : { ...whole, proxies: [findProxy(proxies, proxy, namespace)] };
  const resource = object === undefined ? undefined : findObject(source.db, object, namespace);
  if (resource && resource.kind !== 'EnvoyFilter') refuseDumps(whole, `explaining a ${resource.kind}`);
  const explanation = resource ? explainOne(inspection, resource) : explainAll(inspection);
  if (proxy === undefined) return explanation;
  const idle = `it does not reach ${inspection.proxies[0]?.id}`;
  return { ...explanation, objects: explanation.objects.map((each) => (each.idle ? { ...each, idle } : each)) };
}
