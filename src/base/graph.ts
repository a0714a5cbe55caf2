// Who read what. A change puts its readers in doubt at once, and each finds out whether it matters when next asked.
import { createReactiveSystem, type Link, type ReactiveNode } from 'alien-signals/system';

// The library's flags, which it declares in a form that a bundler cannot inline.
const DERIVED = 1;
const LISTENING = 2;
const RUNNING = 4;
const OUTDATED = 16;
const IN_DOUBT = 32;

const { link, unlink, propagate, checkDirty, shallowPropagate } = createReactiveSystem({
  update: (vertex) => (vertex as Derived).recompute(),
  notify: (vertex) => (vertex as Observer | Derived).doubt(),
  unwatched: (vertex) => (vertex as Vertex).unused(),
});

let reader: Reader | undefined;
let run = 0;
let runs = 0;
let touched: Vertex[] | undefined;
const doubtedFirewalls: Derived[] = [];
let isSettling = false;

// The base classes assign their fields, since V8 defines fields slowly for a class with many subclasses.
export abstract class Vertex implements ReactiveNode {
  declare flags: number;
  declare subs: Link | undefined;
  declare subsTail: Link | undefined;
  declare private lastReadIn: number;

  constructor(flags = 0) {
    this.flags = flags;
    this.subs = undefined;
    this.subsTail = undefined;
    this.lastReadIn = 0;
  }

  /** It has no reader, or has just lost its last. */
  unused(): void {}

  protected noteRead(): void {
    if (!reader) {
      if (!this.subs) this.unused();
    } else if (this.lastReadIn !== run) {
      this.lastReadIn = run;
      link(this, reader, run);
    }
  }

  protected tellReaders(): void {
    if (!this.subs) return;
    touched?.push(this);
    propagate(this.subs, false);
    shallowPropagate(this.subs);
  }

  /** For what nearly everything reads, and hardly ever changes. */
  protected noteCommonRead(): void {
    const hub = reader?.hub;
    if (hub) hub.include(this);
    else this.noteRead();
  }
}

export const isReading = (): boolean => reader !== undefined;

/** What the running reader read at this point the last time. */
export const expectedRead = (): ReactiveNode | undefined =>
  (reader?.depsTail ? reader.depsTail.nextDep : reader?.deps)?.dep;

/** Stands for something outside the graph. */
export class Source extends Vertex {
  read(isCommon = false): void {
    if (isCommon) this.noteCommonRead();
    else this.noteRead();
  }

  touch(): void {
    this.tellReaders();
  }
}

abstract class Reader extends Vertex {
  declare deps: Link | undefined;
  declare depsTail: Link | undefined;

  constructor(flags: number) {
    super(flags | OUTDATED);
    this.deps = undefined;
    this.depsTail = undefined;
  }

  get hub(): Hub | undefined {
    return undefined;
  }

  /** Lets go of all that it read. */
  detach(): void {
    this.depsTail = undefined;
    this.dropUnread();
  }

  protected abstract compute(): unknown;

  protected isOutdated(): boolean {
    const { flags, deps } = this;
    return (flags & OUTDATED) !== 0 || ((flags & IN_DOUBT) !== 0 && deps !== undefined && checkDirty(deps, this));
  }

  /** Computes, and depends from now on on what that reads. */
  protected track(flags: number): unknown {
    const outerReader = reader;
    const outerRun = run;
    reader = this;
    run = ++runs;
    this.depsTail = undefined;
    this.flags = flags | RUNNING;
    try {
      return this.compute();
    } finally {
      reader = outerReader;
      run = outerRun;
      this.flags &= ~RUNNING;
      this.dropUnread();
    }
  }

  private dropUnread(): void {
    for (let unread = this.depsTail ? this.depsTail.nextDep : this.deps; unread; ) unread = unlink(unread, this);
  }
}

/** Reads, and is read. */
export abstract class Derived extends Reader {
  constructor() {
    super(DERIVED);
  }

  /** Doubt ends at a firewall. It is brought up to date at once, and then tells its readers as a source would. */
  protected get isFirewall(): boolean {
    return false;
  }

  /** Only a firewall hears this. */
  doubt(): void {
    this.flags &= ~LISTENING;
    doubtedFirewalls.push(this);
  }

  settle(): void {
    // It may have been evicted meanwhile.
    if (!this.deps) return;
    if (!this.isOutdated()) this.flags = LISTENING;
    else if (this.recompute()) this.tellReaders();
  }

  /** Returns whether its readers are concerned. */
  recompute(): boolean {
    return this.track(this.isFirewall ? LISTENING : DERIVED) === true;
  }

  /** Lets the doubt through, and is like any other until it next runs. */
  giveWay(): void {
    this.flags |= DERIVED;
    if (this.subs) propagate(this.subs, false);
  }

  protected abstract override compute(): boolean;

  protected refresh(): void {
    if (doubtedFirewalls.length) settleFirewalls();
    if (this.flags === DERIVED) return;
    if (this.flags & RUNNING) throw new Error('a query depends on itself');
    if (!(this.flags & DERIVED)) return;
    if (!this.isOutdated()) this.flags = DERIVED;
    else if (this.recompute() && this.subs) shallowPropagate(this.subs);
  }
}

/**
 * Makes the common reads for a family of readers, which then need one edge each and not dozens. When any of them
 * changes, the whole family runs again.
 */
export class Hub extends Derived {
  readonly #included = new Set<Vertex>();

  include(vertex: Vertex): void {
    this.refresh();
    if (!this.#included.has(vertex)) {
      this.#included.add(vertex);
      link(vertex, this, 0);
    }
    this.noteRead();
  }

  override unused(): void {
    this.#included.clear();
    this.detach();
  }

  protected compute(): boolean {
    this.#included.clear();
    return true;
  }
}

/** Keeps what it reads in use, and is told when that may have changed. It reads again only when asked to. */
export class Observer<Value = unknown> extends Reader {
  value: Value | undefined;
  protected readonly compute: () => Value;
  readonly #onDoubt: () => void;

  constructor(read: () => Value, onDoubt: () => void) {
    super(0);
    this.compute = read;
    this.#onDoubt = onDoubt;
  }

  doubt(): void {
    this.flags &= ~LISTENING;
    this.#onDoubt();
  }

  /** Returns whether `value` is now another. */
  refresh(): boolean {
    settleFirewalls();
    const before = this.value;
    if (this.isOutdated()) this.value = this.track(LISTENING) as Value;
    else this.flags = LISTENING;
    return this.value !== before;
  }
}

/** A change that reaches more is a large one, whose readers take it a few at a time. */
const MOST_SETTLED_AT_ONCE = 32;

/** Comes between a change and any reading. A firewall that read another too early is put in doubt again. */
export function settleFirewalls(): void {
  if (isSettling || !doubtedFirewalls.length) return;
  isSettling = true;
  try {
    for (const [at, firewall] of doubtedFirewalls.entries()) {
      if (at < MOST_SETTLED_AT_ONCE) firewall.settle();
      else firewall.giveWay();
    }
  } finally {
    doubtedFirewalls.length = 0;
    isSettling = false;
  }
}

/** An observer hears once until it is refreshed. Of this change it hears even if it was already in doubt. */
export function doubtingAgain(change: () => void): void {
  const sources: Vertex[] = [];
  touched = sources;
  try {
    change();
  } finally {
    touched = undefined;
  }
  const reached = new Set<ReactiveNode>(sources);
  for (const vertex of reached) {
    if (vertex instanceof Observer && !(vertex.flags & LISTENING)) vertex.doubt();
    for (let edge = vertex.subs; edge; edge = edge.nextSub) reached.add(edge.sub);
  }
}

export function untracked(work: () => void): void {
  const outer = reader;
  reader = undefined;
  try {
    work();
  } finally {
    reader = outer;
  }
}
