import { from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import { envoySchema } from '../../envoy/envoy-schema.ts';
import { meshSettings } from '../../mesh/settings.ts';
import type { Istio } from '../../resources/istio.ts';
import { quote } from '../../resources/report.ts';
import { providerHost } from '../provider-service.ts';

type HttpProvider = Istio<'istio.mesh.v1alpha1.MeshConfig.ExtensionProvider.EnvoyExternalAuthorizationHttpProvider'>;

/** An external authorization service. The settings of a gRPC one are a part of those of an HTTP one. */
export interface Authorizer {
  readonly protocol: 'http' | 'grpc';
  readonly host: string;
  readonly settings: HttpProvider;
  /** The name in Envoy's enum of `statusOnError`. */
  readonly errorStatus?: string;
}

/** Ends the sentence "the provider ...". */
export interface Unusable {
  readonly flaw: string;
}

const HEADER_LISTS = [
  'includeRequestHeadersInCheck',
  'includeHeadersInCheck',
  'headersToUpstreamOnAllow',
  'headersToDownstreamOnDeny',
  'headersToDownstreamOnAllow',
] as const;

function statusName(code: string): string | undefined {
  return /^[+-]?\d+$/.test(code) ? envoySchema.enum('envoy.type.v3.StatusCode').names.get(Number(code)) : undefined;
}

function flawOf(settings: HttpProvider): string | undefined {
  const { port = 0, statusOnError, pathPrefix } = settings;
  if (port < 1 || port > 65535) return 'needs a port from 1 to 65535';
  if (statusOnError && !statusName(statusOnError)) return `has the unknown statusOnError ${quote(statusOnError)}`;
  if (pathPrefix && /^[^/]|^[^?]*%(?![\da-f]{2})/i.test(pathPrefix)) {
    return `has the pathPrefix ${quote(pathPrefix)}, which is not a path that starts with "/"`;
  }
  const starred = HEADER_LISTS.find((list) => settings[list]?.includes('*'));
  return starred && `has a bare "*" in ${starred}`;
}

export const authorizerNamed = query('authorizer', (db, name: string): Authorizer | Unusable => {
  const provider = meshSettings(db).extensionProviders?.find((each) => each.name === name);
  const settings: HttpProvider | undefined = provider?.envoyExtAuthzHttp ?? provider?.envoyExtAuthzGrpc;
  if (!settings) return { flaw: 'is not an envoyExtAuthzHttp or envoyExtAuthzGrpc entry of extensionProviders' };
  const flaw = flawOf(settings);
  if (flaw) return { flaw };
  const { service = '', statusOnError } = settings;
  const host = providerHost(db, service);
  if (!host)
    return { flaw: `has the service ${quote(service)}, which is the full host name of no service, or of several` };
  return from(settings, {
    protocol: provider?.envoyExtAuthzHttp ? 'http' : 'grpc',
    host,
    settings,
    errorStatus: statusOnError && statusName(statusOnError),
  });
});
