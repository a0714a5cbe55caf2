// Which connections Istio's iptables rules would hand to a sidecar.

import { BlockList, isIP, isIPv6 } from 'node:net';
import type { HostPort } from '../base/address.ts';
import { type CaptureSettings, captureSettings, captureTextsOf } from '../resources/capture-settings.ts';
import type { ProxyIdentity } from '../view/identity.ts';

export const OUTBOUND_LISTENER_PORT = 15001;
export const INBOUND_LISTENER_PORT = 15006;

const familyOf = (ip: string): 'ipv4' | 'ipv6' => (isIPv6(ip) ? 'ipv6' : 'ipv4');

const settingsOf = ({ annotations }: ProxyIdentity): CaptureSettings => captureSettings(captureTextsOf(annotations));

const hasPort = (ports: readonly string[], port: number): boolean => ports.includes('*') || ports.includes(`${port}`);

export function hasAddress(ranges: readonly string[], ip: string): boolean {
  return ranges.some((range) => {
    const [network = '', bits] = range.split('/');
    const longest = isIPv6(network) ? 128 : 32;
    const prefix = Number(bits ?? longest);
    if (!isIP(network) || !Number.isInteger(prefix) || prefix < 0 || prefix > longest) return range === '*';
    const subnet = new BlockList();
    subnet.addSubnet(network, prefix, familyOf(network));
    return subnet.check(ip, familyOf(ip));
  });
}

const intercepts = (proxy: ProxyIdentity): boolean =>
  proxy.role === 'sidecar' &&
  (proxy.metadata.INTERCEPTION_MODE ?? proxy.annotations['sidecar.istio.io/interceptionMode']) !== 'NONE';

export function capturesInbound(proxy: ProxyIdentity, port: number): boolean {
  const settings = settingsOf(proxy);
  return (
    intercepts(proxy) && hasPort(settings.includeInboundPorts, port) && !hasPort(settings.excludeInboundPorts, port)
  );
}

export function capturesOutbound(proxy: ProxyIdentity, { host, port }: HostPort): boolean {
  const settings = settingsOf(proxy);
  return (
    intercepts(proxy) &&
    !hasPort(settings.excludeOutboundPorts, port) &&
    !hasAddress(settings.excludeOutboundIPRanges, host) &&
    (hasPort(settings.includeOutboundPorts, port) || hasAddress(settings.includeOutboundIPRanges, host))
  );
}
