import { formatHostPort } from '../../base/address.ts';
import { present, unique } from '../../base/collections.ts';
import type { MeshEvent } from '../../local/events.ts';
import type { LocalMesh } from '../../local/local-mesh.ts';
import type { MeshState } from '../../local/mesh-state.ts';
import type { PodPlan } from '../../local/pod-plan.ts';
import type { RunningPod } from '../../local/running-pod.ts';
import { type GatewayRequest, gatewayRequests, workloadRequest } from '../../local/sample-requests.ts';
import { printable } from '../output/printable.ts';
import { formatRollout } from '../output/rollout.ts';
import { formatTable } from '../output/table.ts';

const MOST_GATEWAY_REQUESTS = 3;

/** One word for a shell, whatever the user's files put in it. */
const quote = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replace(/\p{Cc}/gu, encodeURIComponent).replaceAll("'", "'\\''")}'`;

function describeApplication({ application: { command, addresses, ports } }: PodPlan): string {
  const own = unique(Object.values(addresses).map(formatHostPort));
  return command ? 'command' : own.join(', ') || (ports.length ? 'echo' : '-');
}

function podTable(plans: readonly PodPlan[], { gateways, workloads }: MeshState): string {
  const rows = plans.map((plan) => {
    const ports = Object.entries(gateways[plan.id] ?? {}).map(([port, address]) => `${address} -> ${port}`);
    const { httpProxy = '-', admin = '-' } = workloads[plan.id] ?? {};
    return [plan.id, plan.proxy?.role ?? 'none', httpProxy, admin, ports.join(', ') || describeApplication(plan)];
  });
  return formatTable(['POD', 'PROXY', 'HTTP_PROXY', 'ENVOY ADMIN', 'SERVES'], rows);
}

function gatewayCurl({ gateway, servicePort, secure, host, path }: GatewayRequest, state: MeshState): string {
  const address = state.gateways[gateway]?.[servicePort] ?? '';
  const words = secure
    ? ['-k', '--connect-to', `::${address}`, `https://${host ?? 'localhost'}${path}`]
    : [...(host ? ['-H', `Host: ${host}`] : []), `http://${address}${path}`];
  return `curl -i ${words.map(quote).join(' ')}`;
}

/** What runs, and a few requests to try. */
export function formatOverview(mesh: LocalMesh): string {
  const plans = mesh.pods.map(({ plan }) => plan);
  const state = mesh.addresses;
  const inside = workloadRequest(mesh.db, plans);
  const commands = present([
    ...gatewayRequests(mesh.db, plans)
      .slice(0, MOST_GATEWAY_REQUESTS)
      .map((request) => gatewayCurl(request, state)),
    inside && `curl -i -x ${state.workloads[inside.from]?.httpProxy} ${quote(inside.url)}   # as ${inside.from}`,
    ...(state.mixers ?? []).map(({ metrics }) => `curl http://${metrics}/metrics   # Mixer's`),
    `glassmesh proxy-status --server ${state.server}`,
  ]);
  return `${podTable(plans, state)}\nTry:\n${commands.map((command) => `  ${command}\n`).join('')}`;
}

/** Why a pod does not serve yet. */
export async function formatWaiting({ plan, application, proxy }: RunningPod, logs: string): Promise<string> {
  const waiting = `${plan.id}: still waiting for`;
  if (!application.ready) return `${waiting} its command to listen on $PORT; see ${logs}/${plan.id}.command.log`;
  const awaited = (await proxy?.awaited()) ?? [];
  const lacks = awaited.length ? `, which lacks ${awaited.join(', ')}` : '';
  return `${waiting} its Envoy${lacks}; see ${logs}/${plan.id}.envoy.log`;
}

export function formatEvent(event: Exclude<MeshEvent, { type: 'diagnostic' | 'state' }>): string {
  switch (event.type) {
    case 'died': {
      const output = event.output ? `\n${event.output.replace(/^/gm, '  | ')}` : '';
      return `${event.pod}: its ${event.program} ended with ${event.cause}; restarting it in ${event.restartsInMs / 1000} s${output}`;
    }
    case 'access':
      return `${event.pod} | ${printable(event.line)}`;
    case 'recovered':
      return `${event.pod}: its ${event.program} is back`;
    case 'saved':
      return present([
        event.edited.length
          ? formatRollout(event.edited, event.rollout)
          : `${event.files.join(', ')}: no object changed`,
        event.started.length > 0 && `started ${event.started.join(', ')}`,
        event.stopped.length > 0 && `stopped ${event.stopped.join(', ')}`,
      ]).join('; ');
  }
}
