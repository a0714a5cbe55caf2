// The kubelet has no certificate, so under STRICT it cannot reach the application. The agent makes its probes for it.
import type { AppProbe } from './layout.ts';
import type { Check, WholeContainer } from './whole-pod.ts';

export interface Rewritten {
  readonly container: WholeContainer;
  /** By the path at which the agent makes them. */
  readonly probes: Readonly<Record<string, AppProbe>>;
}

/** The kubelet puts no limit on a hook. */
const HOOK_SECONDS = 3600;

/** None for a check that runs a command, dials another host, or names a port that its container lacks. */
function appProbeOf(
  { httpGet, tcpSocket, grpc }: Check,
  { ports }: WholeContainer,
  timeoutSeconds: number,
): AppProbe | undefined {
  const written = (httpGet ?? tcpSocket ?? grpc)?.port;
  const port =
    typeof written === 'string'
      ? (ports?.find(({ name }) => name === written)?.containerPort ?? Number(written))
      : written;
  if (!port || httpGet?.host || tcpSocket?.host) return undefined;
  if (httpGet) return { httpGet: { ...httpGet, port }, timeoutSeconds };
  return grpc ? { grpc, timeoutSeconds } : { tcpSocket: { port }, timeoutSeconds };
}

export function rewriteProbes(container: WholeContainer, statusPort: number): Rewritten {
  const probes: Record<string, AppProbe> = {};
  const rewrite = (check: Check | undefined, path: string, defaultSeconds: number): Check | undefined => {
    const probe = check && appProbeOf(check, container, check.timeoutSeconds || defaultSeconds);
    if (!probe) return check;
    probes[path] = probe;
    return { ...check, tcpSocket: undefined, grpc: undefined, httpGet: { path, port: statusPort, scheme: 'HTTP' } };
  };
  const { name, readinessProbe, livenessProbe, startupProbe, lifecycle } = container;
  const rewritten = {
    ...container,
    readinessProbe: rewrite(readinessProbe, `/app-health/${name}/readyz`, 1),
    livenessProbe: rewrite(livenessProbe, `/app-health/${name}/livez`, 1),
    startupProbe: rewrite(startupProbe, `/app-health/${name}/startupz`, 1),
    lifecycle: lifecycle && {
      ...lifecycle,
      postStart: rewrite(lifecycle.postStart, `/app-lifecycle/${name}/poststartz`, HOOK_SECONDS),
      preStop: rewrite(lifecycle.preStop, `/app-lifecycle/${name}/prestopz`, HOOK_SECONDS),
    },
  };
  return { container: rewritten, probes };
}
