// How Envoy reaches the service of a tracing or logging provider.
import { escape as percentEncode } from 'node:querystring';
import { from } from '../../base/origin.ts';
import type { Envoy } from '../../envoy/types.ts';
import type { Istio } from '../../resources/istio.ts';
import type { Collector } from '../../view/telemetry/providers.ts';
import { outboundClusterName } from '../cluster-name.ts';

type Header = Istio<'istio.mesh.v1alpha1.MeshConfig.ExtensionProvider.HttpHeader'>;
type HttpOptions = Istio<'istio.mesh.v1alpha1.MeshConfig.ExtensionProvider.HttpService'>;

export const clusterOf = ({ host, port }: Collector): string => outboundClusterName(host, port);

export function headerOf(header: Header): Envoy<'envoy.config.core.v3.HeaderValue'> {
  return from(header, { key: header.name, value: header.value || undefined });
}

export function grpcService(collector: Collector): Envoy<'envoy.config.core.v3.GrpcService'> {
  return { envoyGrpc: from(collector, { clusterName: clusterOf(collector), authority: collector.host }) };
}

export function httpService(
  collector: Collector,
  uri: string,
  { timeout, headers }: HttpOptions,
): Envoy<'envoy.config.core.v3.HttpService'> {
  return {
    httpUri: { uri, ...from(collector, { cluster: clusterOf(collector) }), timeout },
    requestHeadersToAdd: headers?.map((header) => ({
      header: headerOf(header),
      appendAction: 'OVERWRITE_IF_EXISTS_OR_ADD',
    })),
  };
}

/** `HOST/PATH`, with the path cleaned and escaped. A query becomes part of the path, as in Istio. */
export function hostAndPath({ host }: Collector, path = ''): string {
  const segments = [host];
  for (const segment of path.split('/')) {
    if (segment === '..') segments.pop();
    else if (segment && segment !== '.') segments.push(segment);
  }
  return (segments.join('/') + (path.endsWith('/') ? '/' : '')).replace(/[^\w!$%&'()*+,./:;=@[\]~-]+/gu, (text) =>
    percentEncode(text),
  );
}
