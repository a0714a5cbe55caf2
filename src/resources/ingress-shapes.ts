// The fields of Ingress and its classes, with the API server's rules and defaults for them.
import { isIP } from 'node:net';
import { type IngressKind, PARAMETERS_GROUP } from './ingress.ts';
import { choice, labelSelector, list, port, record, text, textOf } from './kubernetes-shapes.ts';
import type { Shape } from './shape.ts';
import { dnsLabel, dnsSubdomain, mustBe, portName, type Syntax, serviceName } from './syntax.ts';

export const ingressHost: Syntax = (host) => {
  if (isIP(host)) return mustBe(host, 'a DNS name, not an IP address');
  const isValid = !dnsSubdomain(host.replace(/^\*\./, 'a.'));
  return isValid ? undefined : mustBe(host, 'a lower-case DNS name without a port; only its first label may be "*"');
};

const resource = record({ apiGroup: text, kind: text, name: text }, '', 'kind', 'name');
const servicePort = record({ name: textOf(portName), number: { ...port, minimum: 0 } }, '');
const service = record({ name: { ...text, syntax: serviceName }, port: servicePort }, '', 'name');
const pathType = choice('Exact', 'Prefix', 'ImplementationSpecific');

function ingress(isOld: boolean): Shape {
  const oldPort: Shape = { 'x-kubernetes-int-or-string': true, ...textOf(portName), minimum: 1, maximum: 65535 };
  const backend = isOld
    ? record({ serviceName: textOf(serviceName), servicePort: oldPort, resource }, '')
    : record({ service, resource }, '');
  const path = isOld
    ? record({ path: text, pathType: { ...pathType, default: 'ImplementationSpecific' }, backend }, '', 'backend')
    : record({ path: text, pathType, backend }, '', 'pathType', 'backend');
  const http = record({ paths: list(path, { minItems: 1 }) }, '', 'paths');
  const tls = record({ hosts: list({ ...text, syntax: ingressHost }), secretName: textOf(dnsSubdomain) }, '');
  const spec = {
    ingressClassName: { ...text, syntax: dnsSubdomain },
    [isOld ? 'backend' : 'defaultBackend']: backend,
    tls: list(tls),
    rules: list(record({ host: textOf(ingressHost), http }, '')),
  };
  return record({ spec: record(spec, '') }, 'status', 'spec');
}

const parameters = record(
  {
    apiGroup: textOf(dnsSubdomain),
    kind: text,
    name: text,
    scope: { ...choice('Cluster', 'Namespace'), default: 'Cluster' },
    namespace: textOf(dnsLabel),
  },
  '',
  'kind',
  'name',
);

const controller: Syntax = (name) =>
  /^[-a-z\d.]+\/\S+$/.test(name) ? undefined : mustBe(name, `a name such as ${PARAMETERS_GROUP}/ingress-controller`);

const gateway: Shape = {
  type: 'object',
  required: ['service', 'namespace'],
  properties: { service: text, namespace: text },
};

/** The `openAPIV3Schema` of IngressParameters and of ClusterIngressParameters. */
export const INGRESS_PARAMETERS_SCHEMA: Shape = {
  type: 'object',
  properties: {
    spec: {
      type: 'object',
      properties: {
        gateway,
        internalGateway: gateway,
        defaultCertificate: text,
        annotations: { type: 'object', additionalProperties: text },
      },
    },
  },
};

const albParameters = record(
  {
    scheme: choice('internal', 'internet-facing'),
    group: record({ name: text }, '', 'name'),
    inboundCIDRs: list(text),
    prefixListsIDs: list(text),
    certificateArn: list(text),
    sslRedirectPort: text,
    wafv2AclArn: text,
    wafv2AclName: text,
    namespaceSelector: labelSelector,
  },
  '*',
);

const OLD_INGRESS = ingress(true);
const SHAPES: Readonly<Record<IngressKind, Shape>> = {
  Ingress: ingress(false),
  IngressClass: record(
    { spec: record({ controller: { ...text, syntax: controller }, parameters }, '', 'controller') },
    '',
    'spec',
  ),
  IngressParameters: INGRESS_PARAMETERS_SCHEMA,
  ClusterIngressParameters: INGRESS_PARAMETERS_SCHEMA,
  IngressClassParams: record({ spec: albParameters }, 'status'),
};

export function ingressShape(kind: IngressKind, apiVersion: string): Shape {
  return kind === 'Ingress' && apiVersion.endsWith('/v1beta1') ? OLD_INGRESS : SHAPES[kind];
}
