// The fields that the mesh reads of Kubernetes' own kinds, with the API server's rules and defaults for them.
import type { KubernetesKind } from './kinds.ts';
import type { Shape } from './shape.ts';
import { dnsLabel, dnsSubdomain, ipAddress, labelKey, labelValue, mustBe, portName, type Syntax } from './syntax.ts';

type Properties = Readonly<Record<string, Shape>>;

export const text: Shape = { type: 'string' };
const flag: Shape = { type: 'boolean' };
export const port: Shape = { type: 'integer', minimum: 1, maximum: 65535 };
/** In a built-in kind, an empty string is the same as none. */
export const textOf = (syntax: Syntax): Shape => ({
  type: 'string',
  syntax: (value) => (value ? syntax(value) : undefined),
});
export const choice = (...values: string[]): Shape => ({ type: 'string', enum: values });
export const list = (items: Shape, rest?: Shape): Shape => ({ type: 'array', items, ...rest });
const map = (values: Shape, keySyntax: Syntax): Shape => ({
  type: 'object',
  additionalProperties: { ...values, default: '' },
  keySyntax,
});
/** `unread` names the other fields, so that a misspelt one is refused. */
export function record(properties: Properties, unread: string, ...required: string[]): Shape {
  const defaults = Object.entries(properties).flatMap(([name, shape]) =>
    shape.default ? [[name, shape.default]] : [],
  );
  return {
    type: 'object',
    properties,
    unread: unread === '*' ? 'all others' : new Set(unread.split(/\s+/)),
    required,
    defaults: defaults.length ? Object.fromEntries(defaults) : undefined,
  };
}

const BY_NAME: Shape = { 'x-kubernetes-list-map-keys': ['name'] };
const protocol: Shape = { ...choice('TCP', 'UDP', 'SCTP'), default: 'TCP' };
const labels = map(textOf(labelValue), labelKey);
const annotations = map(text, (key) => labelKey(key.toLowerCase()));
const timestamp = textOf((value) =>
  /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)$/.test(value) && Date.parse(value) < 253402300800000
    ? undefined
    : mustBe(value, 'a time such as 2026-01-31T12:00:00Z'),
);

const SERVER_METADATA = 'selfLink uid resourceVersion generation deletionGracePeriodSeconds finalizers managedFields';

export const metadataShape = (name: Syntax): Shape =>
  record(
    {
      name: { type: 'string', syntax: name },
      namespace: textOf(dnsLabel),
      generateName: text,
      labels,
      annotations,
      creationTimestamp: timestamp,
      deletionTimestamp: timestamp,
      ownerReferences: list(
        record({ apiVersion: text, kind: text, name: text, controller: flag }, '*', 'kind', 'name'),
      ),
    },
    SERVER_METADATA,
  );

const container = record(
  {
    name: { type: 'string', syntax: dnsLabel },
    image: text,
    args: list({ ...text, default: '' }),
    env: list(record({ name: text, value: { ...text, secret: true } }, 'valueFrom', 'name')),
    ports: list(
      record({ name: textOf(portName), containerPort: port, protocol }, 'hostPort hostIP', 'containerPort'),
      BY_NAME,
    ),
    restartPolicy: text,
  },
  `command workingDir envFrom resources resizePolicy restartPolicyRules volumeMounts volumeDevices livenessProbe
   readinessProbe startupProbe lifecycle terminationMessagePath terminationMessagePolicy imagePullPolicy
   securityContext stdin stdinOnce tty`,
  'name',
);

const podSpec = record(
  {
    containers: list(container, { ...BY_NAME, minItems: 1 }),
    initContainers: list(container, BY_NAME),
    serviceAccountName: textOf(dnsSubdomain),
    serviceAccount: textOf(dnsSubdomain),
    nodeName: textOf(dnsSubdomain),
    hostname: textOf(dnsLabel),
    subdomain: textOf(dnsLabel),
    hostNetwork: flag,
  },
  `volumes ephemeralContainers restartPolicy terminationGracePeriodSeconds activeDeadlineSeconds dnsPolicy nodeSelector
   automountServiceAccountToken hostPID hostIPC shareProcessNamespace securityContext imagePullSecrets affinity
   schedulerName tolerations hostAliases priorityClassName priority dnsConfig readinessGates runtimeClassName
   enableServiceLinks preemptionPolicy overhead topologySpreadConstraints setHostnameAsFQDN os hostUsers
   schedulingGates resourceClaims resources hostnameOverride workloadRef`,
  'containers',
);

const podStatus = record(
  {
    phase: text,
    podIP: textOf(ipAddress),
    podIPs: list(record({ ip: textOf(ipAddress) }, '', 'ip')),
    conditions: list(record({ type: text, status: text }, '*')),
  },
  '*',
);

const requirement = record(
  { key: text, operator: choice('In', 'NotIn', 'Exists', 'DoesNotExist'), values: list(text) },
  '',
  'key',
  'operator',
);

export const labelSelector = record({ matchLabels: labels, matchExpressions: list(requirement) }, '');

const templateMetadata = record(
  { labels, annotations },
  `name namespace generateName creationTimestamp deletionTimestamp ownerReferences ${SERVER_METADATA}`,
);

const workload = (unread: string, own?: Properties): Shape => {
  const template = record({ metadata: templateMetadata, spec: podSpec }, '', 'spec');
  const others = `minReadySeconds revisionHistoryLimit ${unread}`;
  return record(
    { spec: record({ selector: labelSelector, template, ...own }, others, 'selector', 'template') },
    'status',
    'spec',
  );
};

const servicePort = record(
  {
    name: textOf(dnsLabel),
    port,
    targetPort: { 'x-kubernetes-int-or-string': true, ...textOf(portName), minimum: 0, maximum: 65535 },
    nodePort: { ...port, minimum: 0 },
    protocol,
    appProtocol: textOf(labelKey),
  },
  '',
  'port',
);

const clusterIP = textOf((value) => (value === 'None' ? undefined : ipAddress(value)));

const serviceSpec = record(
  {
    type: { ...choice('ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName'), default: 'ClusterIP' },
    ports: list(servicePort, { 'x-kubernetes-list-map-keys': ['port', 'protocol'] }),
    selector: labels,
    clusterIP,
    clusterIPs: list(clusterIP, { maxItems: 2 }),
    ipFamilies: list(choice('IPv4', 'IPv6'), { maxItems: 2 }),
    ipFamilyPolicy: choice('SingleStack', 'PreferDualStack', 'RequireDualStack'),
    externalName: text,
    externalIPs: list(textOf(ipAddress)),
    publishNotReadyAddresses: flag,
    sessionAffinity: choice('None', 'ClientIP', ''),
    internalTrafficPolicy: choice('Cluster', 'Local'),
    externalTrafficPolicy: choice('Cluster', 'Local', ''),
    trafficDistribution: choice('PreferClose', 'PreferSameZone', 'PreferSameNode'),
  },
  `loadBalancerIP loadBalancerSourceRanges loadBalancerClass healthCheckNodePort sessionAffinityConfig
   allocateLoadBalancerNodePorts`,
);

const serviceStatus = record(
  { loadBalancer: record({ ingress: list(record({ ip: text, hostname: text }, '*')) }, '*') },
  '*',
);

const targetRef = record({ kind: text, name: text, namespace: text }, '*');
const endpointPorts = list(
  record({ name: textOf(dnsLabel), port: { type: 'integer' }, protocol, appProtocol: text }, ''),
  BY_NAME,
);
const addresses = list(record({ ip: textOf(ipAddress), hostname: text, nodeName: text, targetRef }, '', 'ip'));

const sliceEndpoint = record(
  {
    addresses: list(text, { minItems: 1, maxItems: 100 }),
    conditions: record({ ready: flag, serving: flag, terminating: flag }, ''),
    hostname: textOf(dnsLabel),
    nodeName: text,
    zone: text,
    targetRef,
  },
  'deprecatedTopology hints',
  'addresses',
);

const dataKey: Syntax = (key) =>
  /^[-.\w]{1,253}$/.test(key) ? undefined : 'is not a valid key: use letters, digits, "-", "_" and "."';
const secretMap = (format?: string): Shape => ({ ...map({ ...text, format, secret: true }, dataKey), secret: true });

/** Each kind's fields other than `apiVersion`, `kind` and `metadata`. */
export const KUBERNETES_SHAPES: Readonly<Record<KubernetesKind, Shape>> = {
  Namespace: record({}, 'spec status'),
  Node: record({ status: record({ addresses: list(record({ type: text, address: text }, '')) }, '*') }, 'spec'),
  Pod: record({ spec: podSpec, status: podStatus }, '', 'spec'),
  Service: record({ spec: serviceSpec, status: serviceStatus }, '', 'spec'),
  Endpoints: record(
    { subsets: list(record({ addresses, notReadyAddresses: addresses, ports: endpointPorts }, '')) },
    '',
  ),
  EndpointSlice: record(
    {
      addressType: choice('IPv4', 'IPv6', 'FQDN'),
      endpoints: list(sliceEndpoint, { maxItems: 1000 }),
      ports: endpointPorts,
    },
    '',
    'addressType',
  ),
  Secret: record(
    { type: { ...text, default: 'Opaque' }, data: secretMap('byte'), stringData: secretMap() },
    'immutable',
  ),
  ConfigMap: record({ data: map(text, dataKey) }, 'binaryData immutable'),
  Deployment: workload('replicas strategy paused progressDeadlineSeconds'),
  StatefulSet: workload(
    'replicas updateStrategy volumeClaimTemplates podManagementPolicy persistentVolumeClaimRetentionPolicy ordinals',
    { serviceName: textOf(dnsLabel) },
  ),
  DaemonSet: workload('updateStrategy'),
};
