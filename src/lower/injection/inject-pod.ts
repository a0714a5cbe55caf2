import { uniqueBy } from '../../base/collections.ts';
import { CAPTURE_SETTINGS, type CaptureTexts, captureAnnotation } from '../../resources/capture-settings.ts';
import type { Istio } from '../../resources/istio.ts';
import type { StringMap } from '../../resources/kubernetes.ts';
import { proxyContainer } from '../../resources/pod.ts';
import type { Report } from '../../resources/report.ts';
import { checkSidecarAnnotations, hostAndPort } from '../../resources/sidecar-annotations.ts';
import { agentContainer, agentVolumes, captureContainer, type ProxyPlan, proxyUid } from './containers.ts';
import { DISCOVERY_ADDRESS, PORTS } from './layout.ts';
import { becomesGateway, injectedLabels } from './policy.ts';
import { rewriteProbes } from './probes.ts';
import { mergeScraping } from './scraping.ts';
import type { WholeContainer, WholePod } from './whole-pod.ts';

/** What whoever runs the injector has chosen. A pod's annotations win. */
export interface InjectorOptions {
  readonly image: string;
  readonly capture: CaptureTexts;
  /** `nftables` or `iptables`. */
  readonly rules?: string;
}

export interface InjectionSettings extends InjectorOptions {
  /** The name of the pod's Deployment or the like. */
  readonly workload: string;
  /** The pod's own, with all its layers. */
  readonly config: Istio<'istio.mesh.v1alpha1.ProxyConfig'>;
  readonly mergesMetrics: boolean;
}

const ANY_PORT_UNPRIVILEGED = { name: 'net.ipv4.ip_unprivileged_port_start', value: '0' };

/** The injector's defaults are written into the pod, so that every tool that reads the pod knows what is captured. */
function withCaptureDefaults(annotations: StringMap, capture: CaptureTexts): StringMap {
  const defaults = CAPTURE_SETTINGS.flatMap((name) =>
    capture[name] === undefined ? [] : [[captureAnnotation(name), capture[name]]],
  );
  return { ...Object.fromEntries(defaults), ...annotations };
}

function planOf(pod: WholePod, settings: InjectionSettings, report: Report): Omit<ProxyPlan, 'probes'> {
  const { config } = settings;
  const isGateway = becomesGateway(pod);
  const written = pod.metadata.annotations ?? {};
  const mode = written['sidecar.istio.io/interceptionMode'] ?? config.interceptionMode;
  if (mode === 'TPROXY' && !isGateway) {
    const help = 'use REDIRECT; the application then sees 127.0.0.6 as the source of each connection';
    report
      .at('metadata')
      .error('asks for interception by TPROXY, which is not implemented', { code: 'not-implemented', help });
  }
  if (config.proxyMetadata?.ISTIO_META_DNS_CAPTURE === 'true' && !isGateway) {
    const note = "the application's names are resolved by the cluster's DNS";
    report.at('metadata').warn('asks for DNS capture, which is not implemented', { code: 'not-implemented', note });
  }
  const server = written['sidecar.istio.io/discoveryAddress'] ?? config.discoveryAddress ?? DISCOVERY_ADDRESS;
  if (hostAndPort(server) && !report.failed)
    report.at('metadata').error(`has a discoveryAddress that ${hostAndPort(server)}`);
  const isNative = !isGateway && written['sidecar.istio.io/nativeSidecar'] !== 'false';
  return {
    annotations: isGateway ? written : withCaptureDefaults(written, settings.capture),
    image: written['sidecar.istio.io/proxyImage'] ?? settings.image,
    server,
    isGateway,
    isNative,
    holdsApp: !isGateway && !isNative && config.holdApplicationUntilProxyStarts === true,
    mode: mode === 'NONE' ? mode : 'REDIRECT',
    rules: settings.rules,
    statusPort: Number(written['status.sidecar.istio.io/port'] ?? config.statusPort ?? PORTS.status),
    own: proxyContainer(pod),
  };
}

function warnOfSharedUser({ spec }: WholePod, plan: Pick<ProxyPlan, 'own'>, report: Report): void {
  for (const [at, container] of spec.containers.entries()) {
    const user = container.securityContext?.runAsUser ?? spec.securityContext?.runAsUser;
    if (container === plan.own || user !== proxyUid(plan)) continue;
    report
      .at('spec', 'containers', at)
      .warn(`runs as the proxy's user, ${user}, so what it sends goes around the proxy`);
  }
}

/** A native sidecar starts before the other init containers, so that they are in the mesh too. */
function placeContainers(
  plan: ProxyPlan,
  captures: boolean,
  inits: readonly WholeContainer[],
  apps: readonly WholeContainer[],
): Pick<WholePod['spec'], 'containers' | 'initContainers'> {
  const capture = captures ? [captureContainer(plan)] : [];
  const agent = agentContainer(plan);
  if (plan.isNative) return { initContainers: [...capture, agent, ...inits], containers: apps };
  const initContainers = [...inits, ...capture];
  return {
    initContainers: initContainers.length ? initContainers : undefined,
    containers: plan.holdsApp ? [agent, ...apps] : [...apps, agent],
  };
}

/** A pod that `needsInjection`, with its proxy. If the report has failed, the result must not be used. */
export function injectPod(pod: WholePod, settings: InjectionSettings, report: Report): WholePod {
  const { metadata, spec } = pod;
  const atAnnotations = report.at('metadata', 'annotations');
  checkSidecarAnnotations(metadata.annotations, atAnnotations, 'error');
  const base = planOf(pod, settings, report);
  const { annotations, isGateway, statusPort, own } = base;
  const captures = !isGateway && base.mode !== 'NONE';
  if (captures) warnOfSharedUser(pod, base, report);

  const rewrites = captures && statusPort > 0 && annotations['sidecar.istio.io/rewriteAppHTTPProbers'] !== 'false';
  const probes = {};
  const rewritten = (container: WholeContainer): WholeContainer => {
    if (!rewrites) return container;
    const result = rewriteProbes(container, statusPort);
    Object.assign(probes, result.probes);
    return result.container;
  };
  const apps = spec.containers.filter((container) => container !== own).map(rewritten);
  // Without a native sidecar, the agent is not yet running when an init container is probed.
  const inits = (spec.initContainers ?? [])
    .filter((container) => container !== own)
    .map((container) => (base.isNative ? rewritten(container) : container));
  const scraping = statusPort ? mergeScraping(annotations, statusPort, settings.mergesMetrics, atAnnotations) : {};

  const plan = { ...base, probes, appMetrics: scraping.app };
  const placed = placeContainers(plan, captures, inits, apps);
  const added = (all: readonly WholeContainer[] = [], users: readonly WholeContainer[]): string[] =>
    all.filter((container) => !users.includes(container)).map(({ name }) => name);
  const volumes = agentVolumes(plan);
  const status = {
    initContainers: added(placed.initContainers, inits),
    containers: added(placed.containers, apps),
    volumes: volumes.map(({ name }) => name),
  };
  const sysctls = uniqueBy([...(spec.securityContext?.sysctls ?? []), ANY_PORT_UNPRIVILEGED], ({ name }) => name);
  return {
    ...pod,
    metadata: {
      ...metadata,
      labels: injectedLabels(pod, settings.workload, isGateway),
      annotations: {
        ...(apps[0] && { 'kubectl.kubernetes.io/default-container': apps[0].name }),
        ...annotations,
        ...scraping.annotations,
        'sidecar.istio.io/status': JSON.stringify(status),
      },
    },
    spec: {
      ...spec,
      ...placed,
      volumes: uniqueBy([...(spec.volumes ?? []), ...volumes], ({ name }) => name),
      ...(isGateway && !spec.hostNetwork && { securityContext: { ...spec.securityContext, sysctls } }),
    },
  };
}
