import { inject } from 'vitest';
import { clusterIn } from './cluster-access.ts';

/** The run's cluster, as its administrator. */
export const useCluster = () => clusterIn(inject('clusterFolder'));

/** A running Pod with a proxy, as if it had been injected. A gateway has no other container. */
export function meshPod(namespace: string, name: string, podIP: string, labels: object, role = 'sidecar') {
  const proxy = { name: 'istio-proxy', image: 'example.com/proxy:1.29.6', args: ['proxy', role] };
  const app = { name: 'app', image: 'example.com/app:1', env: [{ name: 'DATABASE_URL', value: 'not-for-snapshots' }] };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace, labels },
    spec: { containers: role === 'sidecar' ? [app, proxy] : [proxy] },
    status: { phase: 'Running', podIP, conditions: [{ type: 'Ready', status: 'True' }] },
  };
}
