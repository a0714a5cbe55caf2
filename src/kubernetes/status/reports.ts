// A replica knows only its own proxies, so each follower keeps its tally in a Secret for the leader to add up.
import { gunzipSync, gzipSync } from 'node:zlib';
import type { ObjectId } from '../../base/diagnostic.ts';
import { hasStatus, type KubeApi } from '../../sources/kubernetes/api.ts';
import { Reflector } from '../../sources/kubernetes/reflector.ts';
import type { Report } from '../retry.ts';
import { requireKnownFormat, SECRETS, type StateSecret, secretsOfType, stateSecret } from '../state-secret.ts';
import type { Count } from './tally.ts';

/** Each object's counts, with the generation of it that they are about. */
export type ReplicaReport = Readonly<
  Record<ObjectId, { readonly generation?: number; readonly counts: readonly Count[] }>
>;

export const HEARTBEAT_MS = 4000;
const SILENCE_MS = 3 * HEARTBEAT_MS;

const nameOf = (replica: string): string => `glassmesh-report-${replica}`;

function remove(api: KubeApi, name: string): Promise<unknown> {
  // Whatever is left behind falls silent, and the leader removes it.
  return api.call('DELETE', `${SECRETS}/${name}`, undefined, { patienceMs: HEARTBEAT_MS }).catch(() => {});
}

export class OwnReport {
  readonly #api: KubeApi;
  readonly #name: string;
  #sent: { readonly text: string; readonly at: number } | undefined;

  constructor(api: KubeApi, replica: string) {
    this.#api = api;
    this.#name = nameOf(replica);
  }

  /** Writes it if it has changed, or to show that this replica lives. An empty one is withdrawn. */
  async publish(report: ReplicaReport): Promise<void> {
    const text = JSON.stringify(report);
    if (text === '{}') return this.withdraw();
    if (text === this.#sent?.text && performance.now() - this.#sent.at < HEARTBEAT_MS / 2) return;
    const data = { 'report.json.gz': gzipSync(text).toString('base64'), time: btoa(new Date().toISOString()) };
    const secret = stateSecret('report', this.#name, data);
    const options = { patienceMs: HEARTBEAT_MS };
    await this.#api
      .call('PUT', `${SECRETS}/${this.#name}`, secret, options)
      .catch((error) =>
        hasStatus(error, 404) ? this.#api.call('POST', SECRETS, secret, options) : Promise.reject(error),
      );
    this.#sent = { text, at: performance.now() };
  }

  async withdraw(): Promise<void> {
    if (!this.#sent) return;
    this.#sent = undefined;
    await remove(this.#api, this.#name);
  }
}

function reportIn(secret: StateSecret): ReplicaReport {
  try {
    requireKnownFormat(secret);
    return JSON.parse(gunzipSync(Buffer.from(secret.data?.['report.json.gz'] ?? '', 'base64')).toString());
  } catch {
    // Of a later release, during an upgrade. Its proxies are counted once one of that release leads.
    return {};
  }
}

/** The reports of the other replicas that live, for as long as the term lasts. */
export function followReports(
  api: KubeApi,
  replica: string,
  { onChange, report, term }: { onChange(): void; report: Report; term: AbortSignal },
): { readonly synced: Promise<void>; current(): ReplicaReport[] } {
  const reports = new Map<string, { readonly content: ReplicaReport; readonly expiry: NodeJS.Timeout }>();
  const forget = (name: string): void => {
    clearTimeout(reports.get(name)?.expiry);
    if (reports.delete(name)) onChange();
  };
  const reflector = new Reflector(api, secretsOfType('report'), {
    read: (secret) => secret as StateSecret,
    put: (secret) => {
      const { name } = secret.metadata;
      if (name === nameOf(replica)) return;
      clearTimeout(reports.get(name)?.expiry);
      const expire = (): void => {
        forget(name);
        void remove(api, name);
      };
      reports.set(name, { content: reportIn(secret), expiry: setTimeout(expire, SILENCE_MS) });
      onChange();
    },
    remove: (_, name) => forget(name),
    failed: ({ diagnostic }) => report({ ...diagnostic, severity: 'warning' }),
  });
  term.addEventListener('abort', () => {
    reflector.stop();
    for (const { expiry } of reports.values()) clearTimeout(expiry);
  });
  return { synced: reflector.synced, current: () => [...reports.values()].map(({ content }) => content) };
}
