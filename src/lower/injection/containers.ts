import { present, uniqueBy } from '../../base/collections.ts';
import { CAPTURE_SETTINGS, captureSettings, captureTextsOf } from '../../resources/capture-settings.ts';
import type { StringMap } from '../../resources/kubernetes.ts';
import { ISTIO_VERSION, PROXY_CONTAINER } from '../../resources/pod.ts';
import { namedObjects } from '../../resources/sidecar-annotations.ts';
import {
  type AppProbe,
  type HttpGet,
  METRICS_VARIABLE,
  PORTS,
  PROBES_VARIABLE,
  PROXY_UID,
  READY_PATH,
  ROOT_CONFIG_MAP,
  ROOT_FOLDER,
  TOKEN_AUDIENCE,
  TOKEN_FOLDER,
  TOKEN_NAME,
} from './layout.ts';
import type { Check, Named, WholeContainer } from './whole-pod.ts';

/** All that was decided about one pod's proxy. */
export interface ProxyPlan {
  readonly annotations: StringMap;
  readonly image: string;
  readonly server: string;
  readonly isGateway: boolean;
  readonly isNative: boolean;
  /** For a sidecar that is not native: the application waits until it is ready. */
  readonly holdsApp: boolean;
  readonly mode: 'REDIRECT' | 'NONE';
  readonly rules?: string;
  /** Zero if there is none. */
  readonly statusPort: number;
  readonly probes: Readonly<Record<string, AppProbe>>;
  readonly appMetrics?: HttpGet;
  /** What the user wrote under the proxy's name. Its fields win. */
  readonly own?: WholeContainer;
}

const WORK_FOLDER = '/var/run/glassmesh';
const OVERRIDE_FOLDER = '/var/run/custom-bootstrap';
const OVERRIDE = 'sidecar.istio.io/bootstrapOverride';
const TOKEN_SECONDS = 12 * 60 * 60;

const DEFAULT_RESOURCES = { requests: { cpu: '100m', memory: '128Mi' }, limits: { cpu: '2', memory: '1Gi' } };

const CONFINED = {
  allowPrivilegeEscalation: false,
  readOnlyRootFilesystem: true,
  seccompProfile: { type: 'RuntimeDefault' },
};

/** With the value in the same argument, no value can pass for a flag. */
const flags = (values: Readonly<Record<string, string | number | false | undefined>>): string[] =>
  Object.entries(values).flatMap(([name, value]) =>
    value === undefined || value === false ? [] : `--${name}=${value}`,
  );

/** The kubelet expands `$(NAME)` in a variable's value. */
const asData = (value: unknown): string => JSON.stringify(value).replaceAll('$', '\\u0024');

const agentCommand = (name: string): Check => ({ exec: { command: ['glassmesh', 'agent', name] } });

export const proxyUid = ({ own }: Pick<ProxyPlan, 'own'>): number => own?.securityContext?.runAsUser ?? PROXY_UID;

/** As in Istio, one annotation sets all the defaults aside, so that a request never exceeds a default limit. */
function resourcesOf({ annotations, own }: ProxyPlan): WholeContainer['resources'] {
  if (own?.resources?.requests || own?.resources?.limits) return own.resources;
  const pair = (suffix: string): object | undefined => {
    const [cpu, memory] = ['CPU', 'Memory'].map((name) => annotations[`sidecar.istio.io/proxy${name}${suffix}`]);
    return cpu || memory ? { cpu, memory } : undefined;
  };
  const requests = pair('');
  const limits = pair('Limit');
  return requests || limits ? { requests, limits } : DEFAULT_RESOURCES;
}

export function captureContainer(plan: ProxyPlan): WholeContainer {
  const settings = captureSettings(captureTextsOf(plan.annotations));
  return {
    name: 'istio-init',
    image: plan.image,
    args: [
      'agent',
      'capture',
      ...flags({ 'proxy-uid': proxyUid(plan), 'status-port': plan.statusPort, rules: plan.rules }),
      ...flags(Object.fromEntries(CAPTURE_SETTINGS.map((name) => [name, settings[name].join()]))),
    ],
    resources: resourcesOf(plan),
    securityContext: {
      ...CONFINED,
      // iptables keeps a lock file.
      readOnlyRootFilesystem: false,
      capabilities: { add: ['NET_ADMIN', 'NET_RAW'], drop: ['ALL'] },
      runAsNonRoot: false,
      runAsUser: 0,
      runAsGroup: 0,
    },
  };
}

function environmentOf({ own, mode, probes, appMetrics }: ProxyPlan): WholeContainer['env'] {
  const added = present([
    { name: 'POD_NAME', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
    { name: 'ISTIO_CPU_LIMIT', valueFrom: { resourceFieldRef: { resource: 'limits.cpu', divisor: '1' } } },
    // Otherwise the tag of the image would count as Istio's version.
    { name: 'ISTIO_META_ISTIO_VERSION', value: ISTIO_VERSION },
    { name: 'ISTIO_META_INTERCEPTION_MODE', value: mode },
    { name: 'TMPDIR', value: WORK_FOLDER },
    Object.keys(probes).length > 0 && { name: PROBES_VARIABLE, value: asData(probes) },
    appMetrics && { name: METRICS_VARIABLE, value: asData(appMetrics) },
  ]);
  return uniqueBy([...(own?.env ?? []), ...added], ({ name }) => name);
}

function checksOf({ annotations, statusPort, isNative, holdsApp }: ProxyPlan): Partial<WholeContainer> {
  const httpGet = { path: READY_PATH, port: PORTS.readiness };
  const setting = (name: string, otherwise: number): number =>
    Number(annotations[`readiness.status.sidecar.istio.io/${name}`] ?? otherwise);
  const readinessProbe = {
    httpGet,
    timeoutSeconds: 3,
    initialDelaySeconds: setting('initialDelaySeconds', 0),
    periodSeconds: setting('periodSeconds', 15),
    failureThreshold: setting('failureThreshold', 4),
  };
  return {
    ...(statusPort > 0 && {
      startupProbe: { httpGet, periodSeconds: 1, timeoutSeconds: 3, failureThreshold: 600 },
      readinessProbe,
    }),
    // A native sidecar is signalled only after the application has ended, which is too late to send clients away.
    ...(isNative && { lifecycle: { preStop: agentCommand('drain') } }),
    ...(holdsApp && { lifecycle: { postStart: agentCommand('wait') } }),
  };
}

export function agentContainer(plan: ProxyPlan): WholeContainer {
  const { annotations, own } = plan;
  const mounts = present([
    { name: 'istio-envoy', mountPath: WORK_FOLDER },
    { name: 'istio-token', mountPath: TOKEN_FOLDER, readOnly: true },
    { name: 'istiod-ca-cert', mountPath: ROOT_FOLDER, readOnly: true },
    OVERRIDE in annotations && { name: 'custom-bootstrap-volume', mountPath: OVERRIDE_FOLDER, readOnly: true },
    ...(namedObjects(annotations['sidecar.istio.io/userVolumeMount']) ?? []),
  ]);
  const metricsPort = { name: 'http-envoy-prom', containerPort: PORTS.metrics, protocol: 'TCP' } as const;
  const checks = checksOf(plan);
  return {
    name: PROXY_CONTAINER,
    ...checks,
    ...own,
    image: plan.image,
    restartPolicy: plan.isNative ? 'Always' : undefined,
    args: [
      'agent',
      plan.isGateway ? 'router' : 'sidecar',
      '--expose-status',
      ...flags({
        server: plan.server,
        'status-port': plan.statusPort,
        'log-level': annotations['sidecar.istio.io/logLevel'],
        'component-log-level': annotations['sidecar.istio.io/componentLogLevel'],
        'bootstrap-override': OVERRIDE in annotations && `${OVERRIDE_FOLDER}/custom_bootstrap.json`,
      }),
    ],
    env: environmentOf(plan),
    ports: uniqueBy([...(own?.ports ?? []), metricsPort], ({ containerPort }) => containerPort),
    lifecycle: (checks.lifecycle ?? own?.lifecycle) && { ...checks.lifecycle, ...own?.lifecycle },
    resources: resourcesOf(plan),
    securityContext: {
      ...CONFINED,
      capabilities: { drop: ['ALL'] },
      runAsNonRoot: proxyUid(plan) !== 0,
      runAsUser: PROXY_UID,
      runAsGroup: PROXY_UID,
      ...own?.securityContext,
    },
    volumeMounts: uniqueBy<Named & { mountPath?: unknown }>(
      [...(own?.volumeMounts ?? []), ...mounts],
      ({ mountPath }) => mountPath,
    ),
  };
}

export function agentVolumes({ annotations }: ProxyPlan): Named[] {
  const serviceAccountToken = { path: TOKEN_NAME, audience: TOKEN_AUDIENCE, expirationSeconds: TOKEN_SECONDS };
  return present([
    { name: 'istio-envoy', emptyDir: { medium: 'Memory' } },
    { name: 'istio-token', projected: { sources: [{ serviceAccountToken }] } },
    { name: 'istiod-ca-cert', configMap: { name: ROOT_CONFIG_MAP } },
    OVERRIDE in annotations && { name: 'custom-bootstrap-volume', configMap: { name: annotations[OVERRIDE] } },
    ...(namedObjects(annotations['sidecar.istio.io/userVolume']) ?? []),
  ]);
}
