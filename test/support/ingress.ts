// Builders for Ingresses, and for the pods behind them.
import { deployment, service } from './manifests.ts';
import type { Mesh } from './mesh.ts';
import type { RequestOptions } from './requests.ts';

export const backend = (name: string, port: number | string = 80) => ({
  service: { name, port: typeof port === 'number' ? { number: port } : { name: port } },
});

const pathOfType =
  (pathType: string) =>
  (path: string | undefined, name = 'web', port: number | string = 80) => ({
    path,
    pathType,
    backend: backend(name, port),
  });

export const prefix = pathOfType('Prefix');
export const exact = pathOfType('Exact');
export const specific = pathOfType('ImplementationSpecific');

export const rule = (host: string | undefined, ...paths: object[]) => ({ host, http: { paths } });

export const ingressClass = (name: string, controller = 'istio.io/ingress-controller', spec = {}, metadata = {}) => ({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'IngressClass',
  metadata: { name, ...metadata },
  spec: { controller, ...spec },
});

export const ingress = (name: string, spec: object, metadata: object = {}) => ({
  apiVersion: 'networking.k8s.io/v1',
  kind: 'Ingress',
  metadata: { name, ...metadata },
  spec: { ingressClassName: 'istio', ...spec },
});

/** By default it sends all of `NAME.test` to `web`. Annotations are given without their prefix. */
const annotated =
  (ingressClassName: string) =>
  (name: string, short: Record<string, string | object>, spec: object = {}, metadata: object = {}) => {
    const annotations = Object.fromEntries(
      Object.entries(short).map(([key, value]) => [
        `${ingressClassName}.ingress.kubernetes.io/${key}`,
        typeof value === 'string' ? value : JSON.stringify(value),
      ]),
    );
    return ingress(
      name,
      { ingressClassName, rules: [rule(`${name}.test`, prefix('/'))], ...spec },
      { annotations, ...metadata },
    );
  };

export const nginx = annotated('nginx');
export const alb = annotated('alb');

export const secret = (name: string, stringData: Record<string, string>, namespace?: string) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, namespace },
  stringData,
});

export const tlsSecret = (name: string, pair: { certificate: string; key: string }) =>
  secret(name, { 'tls.crt': pair.certificate, 'tls.key': pair.key });

/** A pod without a sidecar, which costs a test no Envoy. With `address`, that server answers for it. */
export const plainPod = (name: string, address?: string) =>
  deployment(name, {
    labels: { 'sidecar.istio.io/inject': 'false' },
    annotations: address ? { 'glassmesh/address': address } : undefined,
  });

export const app = (name: string, address?: string) => [plainPod(name, address), service(name)];

/** Requests by URL, through the gateway. `reach` gives the pod that answers, or else the status. */
export function visitor(mesh: Mesh) {
  const get = (url: string, options: RequestOptions = {}) => {
    const [, scheme, host, path] = /^(?:(https?):\/\/)?([^/]+)(.*)$/.exec(url) ?? [];
    const tls = scheme === 'https' ? { servername: host, rejectUnauthorized: false, ...options.tls } : undefined;
    return mesh.ingress(path || '/', { ...options, tls, headers: { host, ...options.headers } });
  };
  const reach = async (url: string, options?: RequestOptions) => {
    const { status, json } = await get(url, options);
    return status === 200 && json?.pod ? json.pod.split('.')[0] : status;
  };
  const redirect = async (url: string, options?: RequestOptions) => {
    const { status, headers } = await get(url, options);
    return `${status} ${headers.location}`;
  };
  return { get, reach, redirect };
}

/** One that istiod serves without an IngressClass. */
export const istioIngress = (name: string, spec: object, metadata: object = {}) =>
  ingress(
    name,
    { ingressClassName: undefined, ...spec },
    { annotations: { 'kubernetes.io/ingress.class': 'istio' }, ...metadata },
  );
