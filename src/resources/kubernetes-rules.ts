// What the API server does to a built-in kind once its fields have the right shape: defaults, and rules across fields.
import { isIP } from 'node:net';
import { nonEmpty } from '../base/collections.ts';
import type { Resource, ResourceOf, WorkloadKind } from './kinds.ts';
import type { IpFamily, PodSpec, ServiceSpec, StringMap } from './kubernetes.ts';
import { matchesSelector } from './pod.ts';
import { quote, type Report } from './report.ts';
import { dnsSubdomain, mustBe } from './syntax.ts';

export const familyOf = (ip: string): IpFamily => (ip.includes(':') ? 'IPv6' : 'IPv4');

export function completeBuiltIn(resource: Resource, report: Report): Resource {
  if (resource.kind === 'Service') checkService(resource.spec, report.at('spec'));
  if (resource.kind === 'EndpointSlice') checkSlice(resource, report);
  return withDefaults(resource, report);
}

export function withDefaults(resource: Resource, report: Report): Resource {
  switch (resource.kind) {
    case 'Pod':
      return completePod(resource, report);
    case 'Service':
      return { ...resource, spec: completeService(resource.spec) };
    case 'Secret':
      return completeSecret(resource, report);
    case 'Deployment':
    case 'StatefulSet':
    case 'DaemonSet':
      return completeWorkload(resource, report);
    default:
      return resource;
  }
}

function completePodSpec(written: PodSpec & { readonly serviceAccount?: string }, report: Report): PodSpec {
  const { serviceAccount, ...spec } = written;
  report.each('containers', spec.containers, ({ image }, at) => {
    // glassmesh runs no images, so it can do without.
    if (!image) at.at('image').warn('is missing, and Kubernetes would refuse that', { code: 'missing-field' });
  });
  report.each('initContainers', spec.initContainers, ({ name }, at) => {
    if (spec.containers.some((other) => other.name === name))
      at.at('name').error(`is ${quote(name)}, like that of a container`);
  });
  const account = spec.serviceAccountName || serviceAccount || 'default';
  return { ...spec, serviceAccountName: account === 'default' ? undefined : account };
}

function completePod(pod: ResourceOf<'Pod'>, report: Report): Resource {
  const spec = completePodSpec(pod.spec, report.at('spec'));
  const podIP = pod.status?.podIP || pod.status?.podIPs?.[0]?.ip;
  if (!podIP) return { ...pod, spec };
  const podIPs = pod.status?.podIPs?.[0]?.ip === podIP ? pod.status.podIPs : [{ ip: podIP }];
  return { ...pod, spec, status: { ...pod.status, podIP, podIPs } };
}

function completeWorkload(workload: ResourceOf<WorkloadKind>, report: Report): Resource {
  const { selector, template } = workload.spec;
  const at = report.at('spec', 'selector');
  if (!Object.keys(selector.matchLabels ?? {}).length && !selector.matchExpressions?.length)
    at.error('must not be empty');
  else if (!matchesSelector(selector, template.metadata?.labels)) {
    at.error(`does not select the labels of its own template, ${quote(template.metadata?.labels ?? {})}`);
  }
  const spec = completePodSpec(template.spec, report.at('spec', 'template', 'spec'));
  return { ...workload, spec: { ...workload.spec, template: { ...template, spec } } };
}

function checkService(spec: ServiceSpec, report: Report): void {
  const { type, ports, clusterIP, clusterIPs, externalName } = spec;
  if (spec.externalTrafficPolicy && type === 'ClusterIP' && !spec.externalIPs?.length) {
    report.at('externalTrafficPolicy').error('needs type NodePort or LoadBalancer, or externalIPs');
  }
  const address = clusterIP || clusterIPs?.[0];
  if (type === 'ExternalName') {
    if (!externalName) report.missing('externalName', 'for type ExternalName');
    else report.at('externalName').check(dnsSubdomain(externalName.replace(/\.$/, '')));
    if (address) report.at('clusterIP').error('must not be set for type ExternalName');
  } else if (address !== 'None') {
    if (!ports?.length) report.missing('ports', 'unless the Service is headless');
  } else if (type !== 'ClusterIP') report.at('clusterIP').error(`cannot be None for type ${type}`);
  if (clusterIPs?.length && address !== clusterIPs[0]) report.at('clusterIPs', 0).error('must equal spec.clusterIP');
  const names = new Set<string>();
  report.each('ports', ports, ({ name, nodePort }, at) => {
    if (!name && ports?.length !== 1) at.missing('name', 'if there are several ports');
    if (name && names.has(name)) at.at('name').error(`is ${quote(name)}, like that of an earlier port`);
    if (nodePort && type === 'ClusterIP') at.at('nodePort').error('needs type NodePort or LoadBalancer');
    names.add(name ?? '');
  });
}

function completeService(spec: ServiceSpec): ServiceSpec {
  const ports = nonEmpty(spec.ports?.map((port) => ({ ...port, targetPort: port.targetPort || port.port })));
  const selector = Object.keys(spec.selector ?? {}).length ? spec.selector : undefined;
  if (spec.type === 'ExternalName') return { ...spec, ports, selector };
  const clusterIPs = nonEmpty(spec.clusterIPs) ?? (spec.clusterIP ? [spec.clusterIP] : undefined);
  const families = new Set([...(clusterIPs ?? []).filter(isIP).map(familyOf), ...(spec.ipFamilies ?? [])]);
  if (!families.size) families.add('IPv4');
  if (spec.ipFamilyPolicy === 'RequireDualStack') families.add('IPv4').add('IPv6');
  return { ...spec, ports, selector, clusterIP: clusterIPs?.[0], clusterIPs, ipFamilies: [...families] };
}

function completeSecret(written: ResourceOf<'Secret'> & { readonly stringData?: StringMap }, report: Report): Resource {
  const { stringData, ...secret } = written;
  const data: Record<string, string> = {};
  for (const [key, value] of Object.entries(secret.data ?? {})) data[key] = value.replace(/[\r\n]/g, '');
  for (const [key, value] of Object.entries(stringData ?? {})) data[key] = Buffer.from(value).toString('base64');
  for (const key of secret.type === 'kubernetes.io/tls' ? ['tls.crt', 'tls.key'] : []) {
    if (!(key in data)) report.at('data').missing(key, 'for type kubernetes.io/tls');
  }
  return { ...secret, data };
}

function checkSlice({ addressType, endpoints, ports }: ResourceOf<'EndpointSlice'>, report: Report): void {
  if (ports && ports.filter(({ name }) => !name).length > 1)
    report.at('ports').error('has several ports without a name');
  if (addressType === 'FQDN') return;
  report.each('endpoints', endpoints, ({ addresses }, endpoint) =>
    endpoint.each('addresses', addresses, (ip, at) => {
      if (!isIP(ip) || familyOf(ip) !== addressType) at.error(mustBe(ip, `an ${addressType} address`));
    }),
  );
}
