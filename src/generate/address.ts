import type { Envoy } from '../envoy/types.ts';

/** Without a port, `host` is the path of a Unix socket. */
export function addressOf(host: string, port: number): Envoy<'envoy.config.core.v3.Address'> {
  return port
    ? { socketAddress: { address: host, portValue: port } }
    : { pipe: { path: host.replace(/^unix:\/\//, '') } };
}
