import type { DatabaseMode } from '../base/database.ts';
import { Compiler } from '../compile/compiler.ts';
import { refusals } from '../compile/refusals.ts';
import { clusterOptions } from '../lower/ingress/settings.ts';
import { objects, targetOf } from '../mesh/objects.ts';
import { EARLY_ROUTING_VERSIONS } from '../resources/early/routing.ts';
import { INGRESS_VERSIONS } from '../resources/ingress.ts';
import { type Change, idOf, type Kind, SPEC_TYPES } from '../resources/kinds.ts';
import { MIXER_KINDS } from '../resources/mixer/kinds.ts';
import { fetchedKeys, lendKeys } from './fetched-keys.ts';

const KINDS = [
  'Namespace',
  'Node',
  'ConfigMap',
  'Secret',
  'Pod',
  'Service',
  'EndpointSlice',
  ...Object.keys(INGRESS_VERSIONS),
  ...Object.keys(EARLY_ROUTING_VERSIONS),
  ...Object.keys(SPEC_TYPES),
  ...MIXER_KINDS,
] as Kind[];

/** A compiler in another mode that gives each proxy what a running one gives it, withheld objects included. */
export function replay(running: Compiler, mode: DatabaseMode = 'recording'): Compiler {
  const { db } = running;
  const stored = KINDS.flatMap((kind) =>
    objects(kind)
      .all(db)
      .filter(({ loweredFrom }) => !loweredFrom)
      .map((resource): Change => ({ type: 'put', id: idOf(resource), kind, resource })),
  );
  const refused = refusals
    .all(db)
    .map((refusal): Change => ({ type: 'refuse', id: idOf(refusal.partial), kind: refusal.partial.kind, refusal }));
  const compiler = new Compiler({
    target: targetOf(db).name,
    mode,
    record: running.exportRecord(),
    cluster: clusterOptions(db),
  });
  compiler.apply([...stored, ...refused]);
  lendKeys(fetchedKeys(running), compiler);
  return compiler;
}
