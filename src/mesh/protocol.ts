import type { ServicePort } from '../resources/kubernetes.ts';
import { type Protocol, parseProtocol } from '../resources/protocol.ts';

export { isHttp, isHttp2, isTcp, isTls, parseProtocol } from '../resources/protocol.ts';

const KUBERNETES_APP_PROTOCOLS = new Map<string | undefined, Protocol>([
  ['kubernetes.io/h2c', 'HTTP2'],
  ['kubernetes.io/ws', 'HTTP'],
  ['kubernetes.io/wss', 'HTTPS'],
]);

/** SMTP, DNS, MySQL and MongoDB. Detection would wait for a client that may be waiting for the server. */
const NEVER_DETECTED = new Set([25, 53, 3306, 27017]);

/** A Kubernetes port declares its protocol by `appProtocol`, or else by a name of the form `protocol[-suffix]`. */
export function protocolOfPort({ name, port, protocol, appProtocol }: ServicePort): Protocol {
  if (protocol === 'UDP') return 'UDP';
  const declared = (appProtocol ?? name ?? '').toLowerCase();
  const named = parseProtocol(declared.startsWith('grpc-web') ? 'grpc-web' : declared.split('-', 1)[0]);
  return KUBERNETES_APP_PROTOCOLS.get(appProtocol) ?? (named === 'AUTO' && NEVER_DETECTED.has(port) ? 'TCP' : named);
}
