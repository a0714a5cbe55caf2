import { formatHostPort, type HostPort } from '../../base/address.ts';
import type { ControlPlane, ControlPlaneOptions, PlaneEvent } from '../../server/control-plane.ts';
import { parseAddress } from '../../server/listen.ts';
import { soon } from '../../sources/soon.ts';
import { printDiagnostics } from '../output/diagnostics.ts';

/** What `serve` takes whether it follows files or a cluster. */
export type CommonSettings = Pick<ControlPlaneOptions, 'xds' | 'admin' | 'plaintextXds' | 'certificateLifetimeSeconds'>;

const unsaid: string[] = [];
const writeSoon = soon(() => process.stdout.write(unsaid.splice(0).join('')));

/** Proxies come and go by the thousand, and writing to standard output blocks. So lines are written together. */
export function say(line: string): void {
  unsaid.push(`${line}\n`);
  writeSoon();
}

export const addressOf = (text: string | undefined, flag: string): HostPort | undefined =>
  text === undefined ? undefined : parseAddress(text, flag);

export const untilStopped = (): Promise<unknown> =>
  new Promise((stop) => process.once('SIGINT', stop).once('SIGTERM', stop));

export function showEvent(event: PlaneEvent): void {
  if (event.type === 'diagnostic') printDiagnostics([event.diagnostic]);
  else if (event.type !== 'connected') say(`${event.proxy} ${event.type === 'synced' ? 'is synced' : 'disconnected'}`);
}

export function announce({ url, xds, plaintextXds, mixer }: ControlPlane): void {
  say(`xDS, mutual TLS:  ${formatHostPort(xds)}`);
  if (plaintextXds) say(`xDS, plaintext:   ${formatHostPort(plaintextXds)} (no secrets)`);
  for (const { metrics } of mixer.replicas) say(`Mixer's metrics:  http://${formatHostPort(metrics)}/metrics`);
  say(`admin API:        ${url}`);
}
