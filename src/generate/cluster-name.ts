export const BLACK_HOLE_CLUSTER = 'BlackHoleCluster';
export const PASSTHROUGH_CLUSTER = 'PassthroughCluster';
export const INBOUND_PASSTHROUGH_CLUSTER = 'InboundPassthroughCluster';

export const outboundClusterName = (host: string, port: number, subset = ''): string =>
  `outbound|${port}|${subset}|${host}`;

/** The same parts as a DNS name. Clients send it as SNI, by which a passthrough gateway picks its cluster. */
export const sniClusterName = (host: string, port: number, subset = ''): string =>
  `outbound_.${port}_.${subset}_.${host}`;

export const inboundClusterName = (port: number): string => `inbound|${port}||`;

export interface ClusterName {
  readonly direction: string;
  readonly port: number;
  readonly subset: string;
  readonly host: string;
  readonly sni: boolean;
}

export function parseClusterName(name: string): ClusterName | undefined {
  const sni = name.startsWith('outbound_') || name.startsWith('inbound_');
  const [direction = '', port, subset = '', host, surplus] = name.split(sni ? '_.' : '|');
  if (host === undefined || surplus !== undefined) return undefined;
  return { direction, port: Number(port) || 0, subset, host, sni };
}
