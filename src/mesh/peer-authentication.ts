import type { Database } from '../base/database.ts';
import { field, from } from '../base/origin.ts';
import type { Istio } from '../resources/istio.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import type { Labels } from './labels.ts';
import { byAge, objects } from './objects.ts';
import { indexBySelector } from './selection.ts';
import { rootNamespace } from './settings.ts';

export type MtlsMode = 'DISABLE' | 'PERMISSIVE' | 'STRICT';

export interface MtlsModes {
  readonly mode: MtlsMode;
  /** The workload's ports that have a mode of their own. */
  readonly ports: Readonly<Record<number, MtlsMode>>;
}

type Policy = ResourceOf<'PeerAuthentication'>;
type Mtls = Istio<'istio.security.v1beta1.PeerAuthentication.MutualTLS'>;

const selectorOf = ({ spec }: Policy): Labels | undefined => spec.selector?.matchLabels;

const policiesSelecting = indexBySelector(objects('PeerAuthentication'), selectorOf);
const namespacePolicies = objects('PeerAuthentication').index((policy) =>
  selectorOf(policy) ? [] : [policy.metadata.namespace],
);

const modeOf = (mtls: Mtls | undefined): MtlsMode | undefined => (mtls?.mode === 'UNSET' ? undefined : mtls?.mode);

/** The oldest policy of the workload, the namespace and the mesh, in that order. Without labels, the last two. */
function layersFor(db: Database, namespace: string, labels?: Labels): (Policy | undefined)[] {
  const root = rootNamespace(db);
  // A selector in the root namespace selects nothing, not even there.
  const [own] = namespace === root || !labels ? [] : policiesSelecting(db, namespace, labels).sort(byAge);
  return [own, namespacePolicies(db, namespace)[0], namespacePolicies(db, root)[0]];
}

/** The policy that sets the mode of a workload's port, unless that is the default. */
export function decidingPolicy(db: Database, namespace: string, labels: Labels, port: number): Policy | undefined {
  return layersFor(db, namespace, labels).find(
    (each) => modeOf(each?.spec.portLevelMtls?.[port]) ?? modeOf(each?.spec.mtls),
  );
}

export function mtlsModes(db: Database, namespace: string, labels?: Labels): MtlsModes {
  const layers = layersFor(db, namespace, labels);
  const [own] = layers;
  const deciding = layers.find((policy) => modeOf(policy?.spec.mtls))?.spec;
  const mode = modeOf(deciding?.mtls) ?? 'PERMISSIVE';
  const ports = Object.entries(own?.spec.portLevelMtls ?? {}).map(([port, mtls]) => [port, modeOf(mtls) ?? mode]);
  return {
    ...from([field(deciding?.mtls, 'mode'), field(deciding, 'selector')], { mode }),
    ...from(field(own?.spec, 'portLevelMtls', 'selector'), { ports: Object.fromEntries(ports) }),
  };
}
