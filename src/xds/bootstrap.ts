import { isIP } from 'node:net';
import { any } from '../envoy/any.ts';
import type { Bootstrap, Cluster } from '../envoy/types.ts';
import { CONTROL_PLANE_NAME, type Credential } from '../identity/credential.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { nodeOf } from './node.ts';
import type { XdsForm } from './resource-types.ts';

export interface HostPort {
  readonly host: string;
  readonly port: number;
}

function controlPlaneCluster(name: string, { host, port }: HostPort, credential: Credential): Cluster {
  const address = { socketAddress: { address: host, portValue: port } };
  return {
    name,
    type: isIP(host) ? 'STATIC' : 'STRICT_DNS',
    connectTimeout: '10s',
    loadAssignment: { clusterName: name, endpoints: [{ lbEndpoints: [{ endpoint: { address } }] }] },
    upstreamConnectionOptions: { tcpKeepalive: { keepaliveTime: 30 } },
    typedExtensionProtocolOptions: {
      'envoy.extensions.upstreams.http.v3.HttpProtocolOptions': any(
        'envoy.extensions.upstreams.http.v3.HttpProtocolOptions',
        {
          explicitHttpConfig: { http2ProtocolOptions: {} },
        },
      ),
    },
    transportSocket: {
      name: 'envoy.transport_sockets.tls',
      typedConfig: any('envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext', {
        commonTlsContext: {
          alpnProtocols: ['h2'],
          tlsCertificates: [
            {
              certificateChain: { inlineString: credential.certificate },
              privateKey: { inlineString: credential.key },
            },
          ],
          validationContext: {
            trustedCa: { inlineString: credential.root },
            matchTypedSubjectAltNames: [{ sanType: 'DNS', matcher: { exact: CONTROL_PLANE_NAME } }],
          },
        },
      }),
    },
  };
}

/** The part of a bootstrap that connects a proxy to the control plane. It holds the proxy's key. */
export function connectingBootstrap(
  identity: ProxyIdentity,
  server: HostPort,
  credential: Credential,
  form: XdsForm,
): Bootstrap {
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
              clusterName: 'xds-grpc',
              retryPolicy: { retryBackOff: { baseInterval: '0.250s', maxInterval: '5s' } },
            },
          },
        ],
      },
      cdsConfig: overAds,
      ldsConfig: overAds,
    },
    // Istio's config takes certificates from a cluster named `sds-grpc`, which in Istio is the pod's agent.
    staticResources: {
      clusters: ['xds-grpc', 'sds-grpc'].map((name) => controlPlaneCluster(name, server, credential)),
    },
  };
}
