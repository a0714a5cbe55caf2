// The API server's rules across the fields of an Ingress or an IngressClass.
import type { Target } from '../base/target.ts';
import { CLASS_ANNOTATION, type IngressBackend, type IngressPath } from './ingress.ts';
import type { Resource, ResourceOf } from './kinds.ts';
import { quote, type Report } from './report.ts';
import { mustBe } from './syntax.ts';

function checkBackend(backend: IngressBackend, report: Report, isOld: boolean): void {
  const { service, resource, serviceName, servicePort } = backend;
  if (resource) {
    report.forbid(backend, ['service', 'serviceName', 'servicePort'], 'with resource');
  } else if (isOld) {
    if (!serviceName) report.missing('serviceName');
    if (!servicePort) report.missing('servicePort');
  } else if (!service) {
    report.needsOne(backend, ['service', 'resource']);
  } else if (!service.port?.name === !service.port?.number) {
    report.at('service', 'port').error('needs either a name or a number');
  }
}

function checkPath({ path = '', pathType }: IngressPath, report: Report): void {
  const isFree = pathType === 'ImplementationSpecific';
  if (!path.startsWith('/') && (path || !isFree)) report.error(mustBe(path, 'a path that starts with "/"'));
  const found = isFree ? undefined : /\/\/|\/\.\.?(\/|$)|%2f/i.exec(path)?.[0];
  if (found) report.error(`cannot have ${quote(found)} in it when pathType is ${pathType}`);
}

function checkIngress({ apiVersion, metadata, spec }: ResourceOf<'Ingress'>, report: Report, isStored: boolean): void {
  const isOld = apiVersion.endsWith('/v1beta1');
  const at = report.at('spec');
  const fallback = isOld ? 'backend' : 'defaultBackend';
  const backend = spec[fallback];
  if (backend) checkBackend(backend, at.at(fallback), isOld);
  else if (!spec.rules?.length) at.error(`needs one of ${fallback}, rules`, { code: 'missing-field' });
  at.each('rules', spec.rules, ({ http }, rule) =>
    rule.at('http').each('paths', http?.paths, (path, inner) => {
      checkPath(path, inner.at('path'));
      checkBackend(path.backend, inner.at('backend'), isOld);
    }),
  );
  // Only a new Ingress is held to this.
  const annotated = metadata.annotations?.[CLASS_ANNOTATION];
  if (annotated !== undefined && (spec.ingressClassName ?? annotated) !== annotated && !isStored) {
    report
      .at('metadata', 'annotations', CLASS_ANNOTATION)
      .error(`is ${quote(annotated)}, but spec.ingressClassName is ${quote(spec.ingressClassName)}`, {
        code: 'conflicting-fields',
        help: 'remove the annotation',
      });
  }
}

function checkClass({ spec: { parameters } }: ResourceOf<'IngressClass'>, report: Report): void {
  const at = report.at('spec', 'parameters');
  if (parameters?.scope === 'Cluster') at.forbid(parameters, ['namespace'], 'when scope is Cluster');
  else if (parameters && !parameters.namespace) at.missing('namespace', 'when scope is Namespace');
}

export function checkIngressKind(resource: Resource, target: Target, report: Report, isStored: boolean): void {
  if (resource.kind === 'Ingress') checkIngress(resource, report, isStored);
  else if (resource.kind === 'IngressClass') checkClass(resource, report);
  else return;
  if (!resource.apiVersion.endsWith('/v1beta1')) return;
  const works = target.ingressSpecification;
  report
    .at('apiVersion')
    .add(works ? 'warning' : 'error', `is ${resource.apiVersion}, which Kubernetes has refused since 1.22`, {
      code: 'unknown-version',
      note: works ? 'glassmesh reads it from files all the same' : undefined,
      help: 'use networking.k8s.io/v1',
    });
}
