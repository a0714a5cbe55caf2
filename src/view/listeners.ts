import type { Database } from '../base/database.ts';
import { intern } from '../base/query.ts';
import type { GatewayLayout } from '../mesh/gateways.ts';
import type { Client } from './client.ts';
import { gatewayLayout } from './gateway.ts';
import { type InboundView, inboundViewOf } from './listener/inbound.ts';
import { type OutboundView, outboundViewOf } from './listener/outbound.ts';
import type { OutboundListener } from './listener/outbound-slot.ts';
import { type PortLimits, portLimitsOf } from './listener/port-limits.ts';
import { type ServerTlsSettings, serverTlsSettingsOf } from './listener/server-tls.ts';
import { capturePorts, type HttpSettings, httpSettingsOf } from './listener/settings.ts';
import { type Capture, captureOf, httpProxyListenerOf } from './listener/sidecar-entrances.ts';
import { type MixerView, mixerViewOf } from './mixer/sites.ts';
import { type UnknownTraffic, unknownTrafficOf } from './outbound-policy.ts';
import type { ResolvedProxy } from './proxy.ts';

export interface OutboundSide {
  readonly services: OutboundView;
  readonly unknown: UnknownTraffic;
  readonly http: HttpSettings;
  readonly capture: Capture | undefined;
  readonly httpProxy: OutboundListener | undefined;
}

interface InboundSide {
  readonly ports: InboundView;
  readonly http: HttpSettings;
  readonly tls: ServerTlsSettings;
}

export interface GatewaySide {
  readonly client: Client;
  readonly groups: GatewayLayout['groups'];
  readonly limits: PortLimits;
  readonly http: HttpSettings;
  readonly tls: ServerTlsSettings;
}

/** All that a proxy's listeners depend on. */
export interface ListenerView {
  readonly outbound?: OutboundSide;
  readonly inbound?: InboundSide;
  readonly gateway?: GatewaySide;
  readonly mixer?: MixerView;
}

function gatewaySideOf(db: Database, proxy: ResolvedProxy): GatewaySide {
  return {
    client: proxy.client,
    groups: gatewayLayout(db, proxy).groups,
    limits: portLimitsOf(db, proxy),
    http: httpSettingsOf(db, proxy, 'GATEWAY'),
    tls: serverTlsSettingsOf(db, proxy),
  };
}

function outboundSideOf(db: Database, proxy: ResolvedProxy): OutboundSide {
  return intern(db, {
    services: outboundViewOf(db, proxy),
    unknown: unknownTrafficOf(db, proxy),
    http: httpSettingsOf(db, proxy, 'SIDECAR_OUTBOUND'),
    capture: captureOf(db, proxy, 'outbound'),
    httpProxy: httpProxyListenerOf(db, proxy),
  });
}

function inboundSideOf(db: Database, proxy: ResolvedProxy): InboundSide {
  return {
    ports: inboundViewOf(db, proxy),
    http: httpSettingsOf(db, proxy, 'SIDECAR_INBOUND'),
    tls: serverTlsSettingsOf(db, proxy),
  };
}

export function listenerViewOf(db: Database, proxy: ResolvedProxy): ListenerView {
  const mixer = mixerViewOf(db, proxy);
  if (proxy.role === 'gateway') return { gateway: gatewaySideOf(db, proxy), mixer };
  if (capturePorts(db).outbound <= 0) return {};
  return { outbound: outboundSideOf(db, proxy), inbound: inboundSideOf(db, proxy), mixer };
}
