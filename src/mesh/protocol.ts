import type { ServicePort } from '../resources/kubernetes.ts';
import type { Protocol } from './service.ts';

const HTTP2: readonly Protocol[] = ['HTTP2', 'GRPC', 'GRPC-Web'];
const HTTP: readonly Protocol[] = ['HTTP', 'HTTP_PROXY', ...HTTP2];
const TLS: readonly Protocol[] = ['HTTPS', 'TLS'];
const TCP: readonly Protocol[] = ['TCP', 'Mongo', 'Redis', 'MySQL', ...TLS];

const BY_NAME = new Map([...HTTP, ...TCP, 'UDP' as const].map((protocol) => [protocol.toLowerCase(), protocol]));

const KUBERNETES_APP_PROTOCOLS = new Map<string | undefined, Protocol>([
  ['kubernetes.io/h2c', 'HTTP2'],
  ['kubernetes.io/ws', 'HTTP'],
  ['kubernetes.io/wss', 'HTTPS'],
]);

/** SMTP, DNS, MySQL and MongoDB. Detection would wait for a client that may be waiting for the server. */
const NEVER_DETECTED = new Set([25, 53, 3306, 27017]);

export const isHttp = (protocol: Protocol): boolean => HTTP.includes(protocol);
export const isHttp2 = (protocol: Protocol): boolean => HTTP2.includes(protocol);
export const isTcp = (protocol: Protocol): boolean => TCP.includes(protocol);
export const isTls = (protocol: Protocol): boolean => TLS.includes(protocol);

export function parseProtocol(text: string | undefined): Protocol {
  return BY_NAME.get(text?.toLowerCase() ?? '') ?? 'AUTO';
}

/** A Kubernetes port declares its protocol by `appProtocol`, or else by a name of the form `protocol[-suffix]`. */
export function protocolOfPort({ name, port, protocol, appProtocol }: ServicePort): Protocol {
  if (protocol === 'UDP') return 'UDP';
  const declared = (appProtocol ?? name ?? '').toLowerCase();
  const named = parseProtocol(declared.startsWith('grpc-web') ? 'grpc-web' : declared.split('-', 1)[0]);
  return KUBERNETES_APP_PROTOCOLS.get(appProtocol) ?? (named === 'AUTO' && NEVER_DETECTED.has(port) ? 'TCP' : named);
}
