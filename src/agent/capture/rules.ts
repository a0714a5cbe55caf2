// What is captured, said once. nftables.ts and iptables.ts only spell it.
import { isIPv6 } from 'node:net';
import { PASSTHROUGH_SOURCE, PORTS } from '../../lower/injection/layout.ts';
import type { CaptureSettings } from '../../resources/capture-settings.ts';

export type Family = 4 | 6;
export type Chain = 'inbound' | 'outbound' | 'prerouting' | 'output';

/** For TCP. A packet must meet every condition that is there. */
export interface Rule {
  readonly from?: string;
  readonly to?: string;
  readonly port?: number;
  readonly inInterface?: string;
  readonly outInterface?: string;
  readonly user?: number;
  readonly action: 'return' | { readonly redirect: number } | { readonly jump: Chain };
}

/** A chain comes after those that it jumps to. `prerouting` and `output` hang on the hooks of those names. */
export type Rules = Readonly<Record<Chain, readonly Rule[]>>;

export interface Capture {
  /** Already checked against `CAPTURE_SYNTAX`. */
  readonly settings: CaptureSettings;
  readonly proxyUid: number;
  readonly statusPort: number;
}

const LOOPBACK = { 4: '127.0.0.0/8', 6: '::1/128' };

export function captureRules({ settings, proxyUid: user, statusPort }: Capture, family: Family): Rules {
  const byPort = (ports: readonly (string | number)[], action: Rule['action']): Rule[] =>
    ports.map((port) => (port === '*' ? { action } : { port: Number(port), action }));
  const byRange = (ranges: readonly string[], action: Rule['action']): Rule[] =>
    ranges.flatMap((to) =>
      to === '*' ? { action } : isIPv6(to.split('/')[0] ?? '') === (family === 6) ? { to, action } : [],
    );
  const agentPorts = [statusPort, PORTS.readiness, PORTS.metrics].filter(Boolean);
  return {
    inbound: [
      ...byPort([...agentPorts, ...settings.excludeInboundPorts], 'return'),
      ...byPort(settings.includeInboundPorts, { redirect: PORTS.inbound }),
    ],
    outbound: [
      ...byPort(settings.excludeOutboundPorts, 'return'),
      ...byRange(settings.excludeOutboundIPRanges, 'return'),
      ...byPort(settings.includeOutboundPorts, { redirect: PORTS.outbound }),
      ...byRange(settings.includeOutboundIPRanges, { redirect: PORTS.outbound }),
    ],
    prerouting: [
      ...settings.excludeInterfaces.map((inInterface): Rule => ({ inInterface, action: 'return' })),
      // What a guest of the pod sends is the workload's own outbound traffic.
      ...settings.kubevirtInterfaces.flatMap((inInterface): Rule[] => [
        { inInterface, action: { jump: 'outbound' } },
        { inInterface, action: 'return' },
      ]),
      { action: { jump: 'inbound' } },
    ],
    output: [
      ...settings.excludeInterfaces.map((outInterface): Rule => ({ outInterface, action: 'return' })),
      { to: LOOPBACK[family], action: 'return' },
      // Envoy hands an inbound connection to the application.
      { outInterface: 'lo', from: PASSTHROUGH_SOURCE[family], action: 'return' },
      // Envoy has chosen its own pod among a Service's endpoints, and is then its own server.
      { outInterface: 'lo', user, action: { jump: 'inbound' } },
      { outInterface: 'lo', action: 'return' },
      { user, action: 'return' },
      { action: { jump: 'outbound' } },
    ],
  };
}
