import type { Database } from '../../base/database.ts';
import { field, from } from '../../base/origin.ts';
import { targetOf } from '../../mesh/objects.ts';
import { loopbackAddresses, wildcardAddresses } from '../client.ts';
import { interceptionMode, type ResolvedProxy } from '../proxy.ts';
import { HTTP_PROXY_ROUTE } from '../routes.ts';
import type { OutboundListener } from './outbound-slot.ts';
import { capturePorts } from './settings.ts';

/** The socket to which a pod's traffic in one direction is redirected. */
export interface Capture {
  readonly address: string;
  /** Of the other address family. */
  readonly otherAddress?: string;
  readonly port: number;
  readonly transparent: boolean;
}

export function captureOf(db: Database, proxy: ResolvedProxy, direction: 'inbound' | 'outbound'): Capture | undefined {
  const mode = interceptionMode(proxy);
  if (mode === 'NONE') return undefined;
  const ports = capturePorts(db);
  const [address, otherAddress] = wildcardAddresses(proxy.family);
  return from([field(ports, direction), field(proxy.metadata, 'INTERCEPTION_MODE')], {
    address,
    otherAddress: targetOf(db).capturesBothFamilies ? otherAddress : undefined,
    port: ports[direction],
    transparent: mode === 'TPROXY',
  });
}

/** The listener that an application can name in `HTTP_PROXY`. */
export function httpProxyListenerOf(db: Database, { metadata, family }: ResolvedProxy): OutboundListener | undefined {
  const ports = capturePorts(db);
  const port = /^\d+$/.test(metadata.HTTP_PROXY_PORT ?? '') ? Number(metadata.HTTP_PROXY_PORT) : ports.httpProxy;
  if (!port) return undefined;
  return from([field(metadata, 'HTTP_PROXY_PORT'), field(ports, 'httpProxy')], {
    addresses: loopbackAddresses(family),
    port,
    opensSocket: true,
    chains: [{ routeName: HTTP_PROXY_ROUTE, protocol: 'HTTP_PROXY', detected: false }],
  });
}
