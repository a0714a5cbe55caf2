import { isIP } from 'node:net';
import type { HostPort } from '../base/address.ts';
import { any } from '../envoy/any.ts';
import type { Bootstrap, Cluster, Envoy } from '../envoy/types.ts';
import { CONTROL_PLANE_NAME, type Credential } from '../identity/credential.ts';
import { OWN_CERTIFICATE } from '../identity/workload-secrets.ts';
import { DISCOVERY_NAME } from '../lower/injection/layout.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { nodeOf } from './node.ts';
import type { XdsForm } from './resource-types.ts';

type TlsContext = Envoy<'envoy.extensions.transport_sockets.tls.v3.CommonTlsContext'>;

const XDS_CLUSTER = 'xds-grpc';
/** Istio's config takes certificates from a cluster of this name. */
const SDS_CLUSTER = 'sds-grpc';

function grpcCluster(name: string, address: Envoy<'envoy.config.core.v3.Address'>): Cluster {
  return {
    name,
    type: 'STATIC',
    connectTimeout: '10s',
    loadAssignment: { clusterName: name, endpoints: [{ lbEndpoints: [{ endpoint: { address } }] }] },
    typedExtensionProtocolOptions: {
      'envoy.extensions.upstreams.http.v3.HttpProtocolOptions': any(
        'envoy.extensions.upstreams.http.v3.HttpProtocolOptions',
        {
          explicitHttpConfig: { http2ProtocolOptions: {} },
        },
      ),
    },
  };
}

function controlPlaneCluster(name: string, { host, port }: HostPort, tls: TlsContext): Cluster {
  return {
    ...grpcCluster(name, { socketAddress: { address: host, portValue: port } }),
    ...(!isIP(host) && { type: 'STRICT_DNS', dnsLookupFamily: 'V4_PREFERRED', dnsRefreshRate: '30s' }),
    upstreamConnectionOptions: { tcpKeepalive: { keepaliveTime: 30, keepaliveInterval: 10, keepaliveProbes: 3 } },
    transportSocket: {
      name: 'envoy.transport_sockets.tls',
      typedConfig: any('envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext', {
        commonTlsContext: { alpnProtocols: ['h2'], ...tls },
      }),
    },
  };
}

function trusting(trustedCa: Envoy<'envoy.config.core.v3.DataSource'>, name: string): TlsContext {
  return {
    validationContext: { trustedCa, matchTypedSubjectAltNames: [{ sanType: 'DNS', matcher: { exact: name } }] },
  };
}

function bootstrapWith(identity: ProxyIdentity, form: XdsForm, clusters: readonly Cluster[]): Bootstrap {
  // Without a timeout, a proxy serves nothing until it has its config.
  const overAds = { ads: {}, initialFetchTimeout: '0s', resourceApiVersion: 'V3' } as const;
  return {
    node: nodeOf(identity),
    dynamicResources: {
      adsConfig: {
        apiType: form === 'delta' ? 'DELTA_GRPC' : 'GRPC',
        transportApiVersion: 'V3',
        setNodeOnFirstMessageOnly: true,
        grpcServices: [
          {
            envoyGrpc: {
              clusterName: XDS_CLUSTER,
              retryPolicy: { retryBackOff: { baseInterval: '0.250s', maxInterval: '5s' } },
            },
          },
        ],
      },
      cdsConfig: overAds,
      ldsConfig: overAds,
    },
    staticResources: { clusters },
  };
}

/** The part of a bootstrap that connects a proxy without an agent to the control plane. It holds the proxy's key. */
export function connectingBootstrap(
  identity: ProxyIdentity,
  server: HostPort,
  { certificate, key, root }: Credential,
  form: XdsForm,
): Bootstrap {
  const tls = {
    tlsCertificates: [{ certificateChain: { inlineString: certificate }, privateKey: { inlineString: key } }],
    ...trusting({ inlineString: root }, CONTROL_PLANE_NAME),
  };
  const clusters = [XDS_CLUSTER, SDS_CLUSTER].map((name) => controlPlaneCluster(name, server, tls));
  return bootstrapWith(identity, form, clusters);
}

interface BesideAgent {
  readonly server: HostPort;
  readonly rootFile: string;
  readonly sdsSocket: string;
}

/** The same for a proxy with an agent. Envoy dials the control plane itself, and shows its workload's certificate. */
export function agentBootstrap(identity: ProxyIdentity, agent: BesideAgent): Bootstrap {
  const grpcServices = [{ envoyGrpc: { clusterName: SDS_CLUSTER } }];
  const sdsConfig = {
    apiConfigSource: { apiType: 'GRPC', transportApiVersion: 'V3', setNodeOnFirstMessageOnly: true, grpcServices },
    initialFetchTimeout: '0s',
    resourceApiVersion: 'V3',
  } as const;
  return bootstrapWith(identity, 'delta', [
    grpcCluster(SDS_CLUSTER, { pipe: { path: agent.sdsSocket } }),
    controlPlaneCluster(XDS_CLUSTER, agent.server, {
      tlsCertificateSdsSecretConfigs: [{ name: OWN_CERTIFICATE, sdsConfig }],
      ...trusting({ filename: agent.rootFile }, DISCOVERY_NAME),
    }),
  ]);
}
