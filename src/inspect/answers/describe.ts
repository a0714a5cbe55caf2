import type { DatabaseMode } from '../../base/database.ts';
import { describeMesh, type MeshDescription } from '../describe/mesh.ts';
import { describeWorkload, type WorkloadDescription } from '../describe/workload.ts';
import { findProxy } from '../find-proxy.ts';
import { type Inspection, refuseDumps } from '../inspection.ts';

interface Question {
  readonly proxy?: string;
  readonly namespace?: string;
}

export const modeFor = ({ proxy }: Question): DatabaseMode => (proxy === undefined ? 'shared' : 'recording');

export function answer(inspection: Inspection, { proxy, namespace }: Question): MeshDescription | WorkloadDescription {
  if (proxy === undefined) return describeMesh(inspection, namespace);
  refuseDumps(inspection, 'describe');
  return describeWorkload(inspection, findProxy(inspection.proxies, proxy, namespace));
}
