/** `AUTO` is a port whose protocol is detected on each connection. */
export type Protocol =
  | 'HTTP'
  | 'HTTP2'
  | 'HTTP_PROXY'
  | 'GRPC'
  | 'GRPC-Web'
  | 'HTTPS'
  | 'TLS'
  | 'TCP'
  | 'UDP'
  | 'Mongo'
  | 'Redis'
  | 'MySQL'
  | 'AUTO';

const HTTP2: readonly Protocol[] = ['HTTP2', 'GRPC', 'GRPC-Web'];
const HTTP: readonly Protocol[] = ['HTTP', 'HTTP_PROXY', ...HTTP2];
const TLS: readonly Protocol[] = ['HTTPS', 'TLS'];
const TCP: readonly Protocol[] = ['TCP', 'Mongo', 'Redis', 'MySQL', ...TLS];

const BY_NAME = new Map([...HTTP, ...TCP, 'UDP' as const].map((protocol) => [protocol.toLowerCase(), protocol]));

export const isHttp = (protocol: Protocol): boolean => HTTP.includes(protocol);
export const isHttp2 = (protocol: Protocol): boolean => HTTP2.includes(protocol);
export const isTcp = (protocol: Protocol): boolean => TCP.includes(protocol);
export const isTls = (protocol: Protocol): boolean => TLS.includes(protocol);

export function parseProtocol(text: string | undefined): Protocol {
  return BY_NAME.get(text?.toLowerCase() ?? '') ?? 'AUTO';
}
