import { withHttpProtocols } from '../../adapt/alpn.ts';
import { present } from '../../base/collections.ts';
import { field } from '../../base/origin.ts';
import { unpack } from '../../envoy/any.ts';
import type { Cluster, Envoy, FilterChain, TransportSocket } from '../../envoy/types.ts';
import { isIp } from '../../mesh/ip.ts';
import { close, type Hop, step, type TlsLayer } from './hop.ts';
import { describeString, matchesString } from './matchers.ts';
import { authorityOf, withoutPort } from './request.ts';
import { after, cite, type Way } from './way.ts';

type Context = Envoy<'envoy.extensions.transport_sockets.tls.v3.CommonTlsContext'>;
type Names = NonNullable<TlsLayer['accepts']>;

const HTTP_OPTIONS = 'envoy.extensions.upstreams.http.v3.HttpProtocolOptions';

/** The TLS socket's config, inside any sockets that wrap it. */
function innermost(socket: TransportSocket | undefined): TransportSocket['typedConfig'] {
  const inner = socket?.typedConfig?.transportSocket as TransportSocket | undefined;
  return inner ? innermost(inner) : socket?.typedConfig;
}

function certificateOf({ tlsCertificateSdsSecretConfigs: secrets, tlsCertificates }: Context): TlsLayer['certificate'] {
  if (secrets?.[0]?.name === 'default') return 'mesh';
  return secrets || tlsCertificates ? 'other' : undefined;
}

function acceptedNames({ combinedValidationContext, validationContext }: Context): Names {
  const { matchSubjectAltNames = [], matchTypedSubjectAltNames } =
    combinedValidationContext?.defaultValidationContext ?? validationContext ?? {};
  return matchTypedSubjectAltNames
    ? present(matchTypedSubjectAltNames.map(({ matcher }) => matcher))
    : matchSubjectAltNames;
}

function nameMiss(side: string, principal: string | undefined, names: Names = []): string | undefined {
  if (!principal || !names.length || names.some((name) => matchesString(name, principal))) return undefined;
  const demands = names.slice(0, 3).map((name) => describeString('name', name));
  return `the ${side} is ${principal}, but must ${demands.join(' or ')}`;
}

function handshakeFailure(hop: Hop, client: TlsLayer, server: Context, needsCertificate: boolean): string | undefined {
  const isMesh = certificateOf(server) === 'mesh';
  if (needsCertificate && isMesh && client.certificate !== 'mesh')
    return "the port wants the mesh's mutual TLS, and the client has no certificate from the mesh";
  if (needsCertificate && !client.certificate) return 'the port wants a client certificate, and the client shows none';
  if (client.certificate !== 'mesh') return undefined;
  if (!isMesh) return "the client uses the mesh's mutual TLS, and the port's certificate is not from the mesh";
  return (
    nameMiss('server', hop.principal, client.accepts) ?? nameMiss('client', client.principal, acceptedNames(server))
  );
}

/** Ends the outermost TLS session, if the chain is one that does. */
export function acceptTls(hop: Hop, chain: FilterChain, next: (hop: Hop) => Way): Way {
  const context = unpack(
    innermost(chain.transportSocket),
    'envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext',
  );
  if (!context) return next(hop);
  const { commonTlsContext: server = {}, requireClientCertificate = false } = context;
  const origins = cite(field(chain, 'transportSocket'), server);
  const [client, ...tls] = hop.tls;
  if (!client) return close(hop, 'chain', 'the chain expects TLS, and this is plain text', origins);
  const failure = handshakeFailure(hop, client, server, requireClientCertificate);
  if (failure) return close(hop, 'chain', `the TLS handshake fails: ${failure}`, origins);
  const secret = server.tlsCertificateSdsSecretConfigs?.[0]?.name;
  const message = client.principal
    ? `ends mutual TLS from ${client.principal}`
    : `ends TLS${secret ? `, with the certificate ${secret}` : ''}`;
  const steps = [step(hop, 'chain', message, origins)];
  if (secret && hop.lacksSecret(secret)) {
    steps.push(
      step(hop, 'chain', 'the input lacks that Secret; without it, the handshake fails', origins, 'uncertain'),
    );
  }
  return after(steps, next({ ...hop, tls, terminated: client }));
}

/** The first socket whose conditions the endpoint's metadata meets. */
export function socketFor(
  cluster: Cluster,
  metadata: Envoy<'envoy.config.core.v3.Metadata'> | undefined,
): TransportSocket | undefined {
  const labels = metadata?.filterMetadata?.['envoy.transport_socket_match'];
  const fitting = cluster.transportSocketMatches?.find(({ match = {} }) =>
    Object.entries(match).every(([key, value]) => labels?.[key] === value),
  );
  return fitting ? fitting.transportSocket : cluster.transportSocket;
}

/** The TLS session that a proxy starts through this socket, if any. */
export function startTls(
  hop: Hop,
  cluster: Cluster,
  socket: TransportSocket | undefined,
  isHttp: boolean,
): TlsLayer | undefined {
  const context = unpack(innermost(socket), 'envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext');
  if (!context) return undefined;
  const { commonTlsContext: own = {} } = context;
  const certificate = certificateOf(own);
  const announced = hop.announcesHttp && withHttpProtocols(cluster).metadata?.filterMetadata?.glassmesh?.alpn;
  const options = unpack(cluster.typedExtensionProtocolOptions?.[HTTP_OPTIONS], HTTP_OPTIONS);
  const host =
    isHttp && hop.request && options?.upstreamHttpProtocolOptions?.autoSni && withoutPort(authorityOf(hop.request));
  return {
    sni: host && !isIp(host) ? host : context.sni,
    alpn: typeof announced === 'string' ? announced.split(',') : (own.alpnProtocols ?? (isHttp ? ['http/1.1'] : [])),
    certificate,
    principal: certificate === 'mesh' ? hop.principal : undefined,
    subject: certificate === 'mesh' ? hop.subject : undefined,
    accepts: acceptedNames(own),
  };
}
