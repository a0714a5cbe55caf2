import type { ObjectId } from '../../base/diagnostic.ts';
import { equal } from '../../base/equal.ts';
import type { Compiler } from '../../compile/compiler.ts';
import type { KubeApi } from '../../sources/kubernetes/api.ts';
import type { ClusterObjects } from '../../sources/kubernetes/cluster-objects.ts';
import { isIstio } from '../../sources/kubernetes/watched-kinds.ts';
import type { Election } from '../leader.ts';
import { type Report, rest, warnOf } from '../retry.ts';
import { type Throttled, throttled } from '../throttle.ts';
import { acceptance, conditionsFor, mayNeedStatus } from './conditions.ts';
import { type IngressStatus, ingressDue, ingressStatuses } from './ingresses.ts';
import { followReports, HEARTBEAT_MS, OwnReport, type ReplicaReport } from './reports.ts';
import { RunningTally, sum, type Tally } from './tally.ts';
import { type Due, StatusWriter } from './writer.ts';

interface Surroundings {
  readonly api: KubeApi;
  readonly replica: string;
  readonly compiler: Compiler;
  readonly objects: ClusterObjects;
  readonly election: Election;
  readonly report: Report;
}

const INTERVAL_MS = 1000;
/** After a restart, proxies get this long to come back before they are counted. */
const SETTLE_MS = 3000;

/** Counts what happened on this replica's proxies. The leader adds the others' counts, and writes status. */
export class StatusKeeper {
  readonly #around: Surroundings;
  readonly #own: OwnReport;
  readonly #tally = new RunningTally();
  readonly #counter: Throttled;
  /** Only a follower has a report to keep alive. */
  #heartbeat: NodeJS.Timeout | undefined;
  readonly #began = performance.now();
  /** Those to look at once the next count is in. */
  readonly #touched = new Set<ObjectId>();
  #leading: { readonly writer: StatusWriter; reports(): ReplicaReport[] } | undefined;
  #ingresses: Readonly<Record<ObjectId, IngressStatus>> = {};
  /** On this replica's proxies. */
  #counted: Tally = new Map();
  #total: Tally = new Map();
  #unsettled: ReadonlySet<ObjectId> = new Set();
  #isStopped = false;

  constructor(around: Surroundings) {
    this.#around = around;
    this.#own = new OwnReport(around.api, around.replica);
    this.#counter = throttled(INTERVAL_MS, () => this.#count().catch((error) => warnOf(error, around.report)));
    this.#follow();
    around.compiler.onResult((proxy, compiled) => {
      this.#tally.note(proxy, compiled);
      this.#counter.request();
    });
    around.election.whileLeading((term) => void this.#lead(term));
  }

  /** Most edits are to routes that are simply in force, and need no count. */
  written(ids: readonly ObjectId[]): void {
    const due = ids.filter((id) => {
      const object = this.#around.objects.get(id);
      return (object && mayNeedStatus(object)) || this.#counted.has(id) || this.#total.has(id);
    });
    if (due.length) this.#touch(due);
  }

  #follow(): void {
    this.#leading = undefined;
    if (!this.#isStopped) this.#heartbeat = setInterval(() => this.#touch(), HEARTBEAT_MS - INTERVAL_MS);
  }

  /** Asks for a count, after which these objects are looked at too. */
  #touch(ids: readonly ObjectId[] = []): void {
    if (this.#around.election.isLeading) for (const id of ids) this.#touched.add(id);
    this.#counter.request();
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    clearInterval(this.#heartbeat);
    await this.#counter.stop();
    await this.#own.withdraw();
  }

  async #lead(term: AbortSignal): Promise<void> {
    const { api, replica, compiler, objects, report } = this.#around;
    const others = followReports(api, replica, { onChange: () => this.#touch(), report, term });
    clearInterval(this.#heartbeat);
    term.addEventListener('abort', () => this.#follow());
    this.#touch([...objects.all()].filter(mayNeedStatus).map(({ id }) => id));
    await Promise.all([others.synced, rest(this.#began + SETTLE_MS - performance.now(), term)]);
    if (term.aborted) return;
    this.#leading = { writer: new StatusWriter(api, (id) => this.#dueFor(id), report, term), reports: others.current };
    const stop = compiler.db.watch(
      () => ingressStatuses(compiler.db),
      (statuses) => {
        this.#touch(Object.keys(statuses).filter((id) => !equal(statuses[id], this.#ingresses[id])));
        this.#ingresses = statuses;
      },
    );
    term.addEventListener('abort', stop);
    this.#touch([...this.#total.keys()]);
    this.#counter.hurry();
  }

  async #count(): Promise<void> {
    const { objects, election, compiler } = this.#around;
    // Some counts are still those of an earlier generation.
    if (compiler.isBehind) return this.#counter.request();
    const generationOf = (id: ObjectId): number | undefined => objects.get(id)?.holder?.metadata.generation;
    this.#counted = this.#tally.current();
    const own = Object.fromEntries(
      [...this.#counted].map(([id, counts]) => [id, { generation: generationOf(id), counts }]),
    );
    if (!election.isLeading) return this.#own.publish(own);
    if (!this.#leading) return;

    const entries = [own, ...this.#leading.reports()].flatMap((report) => Object.entries(report));
    const total = sum(entries.flatMap(([id, { counts }]) => counts.map((count) => [id, count] as const)));
    const differing = [...total.keys(), ...this.#total.keys()].filter(
      (id) => !equal(total.get(id), this.#total.get(id)),
    );
    const ids = [...differing, ...this.#unsettled, ...this.#touched];
    this.#touched.clear();
    this.#total = total;
    this.#unsettled = new Set(entries.flatMap(([id, { generation }]) => (generation === generationOf(id) ? [] : id)));
    this.#leading.writer.check(ids);
    return this.#own.withdraw();
  }

  #dueFor(id: ObjectId): Due | undefined {
    const object = this.#around.objects.get(id);
    // Counts that are about another generation than the present one must not be written as its.
    if (!object?.holder || this.#touched.has(id) || this.#unsettled.has(id)) return undefined;
    const { holder } = object;
    const counts = this.#total.get(id) ?? [];
    const { status, reason = '', message = '' } = acceptance(object, counts);
    const events = status === 'False' ? [{ reason, message, cause: reason === 'Withheld' ? reason : undefined }] : [];
    if (holder.kind.kind === 'Ingress') return ingressDue(holder, this.#ingresses[id]);
    if (!isIstio(holder.kind)) return { holder, events };
    const conditions = conditionsFor(object, counts, `${new Date().toISOString().slice(0, 19)}Z`);
    return { holder, events, status: conditions && { conditions, observedGeneration: holder.metadata.generation } };
  }
}
