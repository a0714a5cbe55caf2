import { byIdentity, byPair } from '../base/cached.ts';
import { unique } from '../base/collections.ts';
import type { Diagnostic } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import { type Patch, pathOfPatch } from '../view/patch.ts';
import { CONDITIONS, type Condition, type MatchValue, type Miss } from './miss.ts';

/** One change that a patch made: to a resource, or to a part or a list within it. */
export interface Effect {
  /** The name of the listener, cluster, route configuration or virtual host. */
  readonly resource: string;
  readonly before: unknown;
  readonly after: unknown;
}

export type Finding =
  | { readonly outcome: 'applied'; readonly effects: readonly Effect[] }
  | { readonly outcome: 'no-effect'; readonly reason: string; readonly unchanged?: readonly Effect[] }
  | { readonly outcome: 'missed'; readonly miss: Miss };

/** What patches did to a resource and its parts. Traces are shared like the resources, and summed only when asked. */
export interface Trace {
  readonly findings: ReadonlyMap<string, Finding>;
  readonly parts: readonly Trace[];
  /** Where istiod would panic or leak, here or in a part. */
  readonly hazards: readonly Diagnostic[];
}

export interface Patched<Value> {
  readonly value: Value;
  readonly trace: Trace;
}

export const NO_TRACE: Trace = { findings: new Map(), parts: [], hazards: [] };

const APPLIED: Finding = { outcome: 'applied', effects: [] };
const DEPTHS = new Map(CONDITIONS.map((condition, depth) => [condition, depth]));

const keyOf = byIdentity(({ object, index }: Patch): string => `${object} ${index}`);

/** How far a patch got. Of all its findings on a proxy, the furthest is its outcome. */
function progress(finding: Finding | undefined): number {
  if (!finding) return -1;
  if (finding.outcome === 'missed') return DEPTHS.get(finding.miss.condition) as number;
  return CONDITIONS.length + Number(finding.outcome === 'applied');
}

function furthest(findings: readonly (Finding | undefined)[]): Finding | undefined {
  const most = findings.reduce((best, finding) => Math.max(best, progress(finding)), 0);
  const best = findings.filter((finding): finding is Finding => progress(finding) === most);
  const [first] = best;
  if (!first || best.length === 1 || first === APPLIED) return first;
  if (first.outcome === 'no-effect') {
    const unchanged = best.flatMap((each) => (each.outcome === 'no-effect' && each.unchanged) || []);
    return unchanged.length ? { ...first, unchanged } : first;
  }
  if (first.outcome === 'applied') {
    return { ...first, effects: best.flatMap((each) => (each.outcome === 'applied' ? each.effects : [])) };
  }
  const found = unique(best.flatMap((each) => (each.outcome === 'missed' ? each.miss.found : [])));
  return { ...first, miss: { ...first.miss, found } };
}

/** Of the traces that proxies share, only those with more parts than this are worth remembering the sums of. */
const FEW_PARTS = 16;

const sumsOf = byIdentity((_: Trace) => new Map<string, Finding | undefined>());

/** A patch's furthest finding, or none if it met no candidate. */
export function findingOf(trace: Trace, patch: Patch): Finding | undefined {
  const key = keyOf(patch);
  const sum = ({ findings, parts }: Trace): Finding | undefined =>
    parts.length ? furthest([findings.get(key), ...parts.map(findingIn)]) : findings.get(key);
  const findingIn = (part: Trace): Finding | undefined => {
    if (part.parts.length <= FEW_PARTS) return sum(part);
    const known = sumsOf(part);
    if (!known.has(key)) known.set(key, sum(part));
    return known.get(key);
  };
  return findingIn(trace);
}

export function joinTraces(traces: readonly Trace[]): Trace {
  const tracer = new Tracer(false, '');
  for (const trace of traces) tracer.include(trace);
  return tracer.finish();
}

type Step<Part, Result> = (part: Part, patches: readonly Patch[], tracer: Tracer) => Result;

/**
 * Patches a part that many resources share once, so that the result is shared too, and verified and encoded once.
 * An effect names its resource, so nothing is shared where effects are kept.
 */
export function sharedStep<Part extends object, Result>(step: Step<Part, Result>): Step<Part, Result> {
  const results = byPair((patches: readonly Patch[], part: Part): Patched<Result> => {
    const tracer = new Tracer(false, '');
    return { value: step(part, patches, tracer), trace: tracer.finish() };
  });
  return (part, patches, tracer) => {
    if (tracer.keepsEffects) return step(part, patches, tracer);
    const { value, trace } = results(patches, part);
    tracer.include(trace);
    return value;
  };
}

/** Takes notes while one resource is patched. */
export class Tracer {
  readonly keepsEffects: boolean;
  readonly #resource: string;
  #findings: Map<string, Finding> | undefined;
  readonly #parts: Trace[] = [];
  readonly #hazards: Diagnostic[] = [];

  constructor(keepsEffects: boolean, resource: string | undefined) {
    this.keepsEffects = keepsEffects;
    this.#resource = resource ?? '';
  }

  /** Whether a condition is not given, or is among the candidate's values. A failure is noted. */
  holds(
    patch: Patch,
    condition: Condition,
    wanted: MatchValue | undefined,
    found: readonly (MatchValue | undefined)[] = [],
  ): boolean {
    if (wanted === undefined || found.includes(wanted)) return true;
    this.missed(patch, condition, wanted, found);
    return false;
  }

  missed(patch: Patch, condition: Condition, wanted: MatchValue, values: readonly (MatchValue | undefined)[]): void {
    const found = values.filter((value): value is MatchValue => !!value);
    this.#note(patch, { outcome: 'missed', miss: { condition, wanted, found } });
  }

  /** The parent matched these patches, but has none of the children that they are for. */
  lacks(patches: readonly Patch[], condition: Condition): void {
    for (const patch of patches) this.#note(patch, { outcome: 'missed', miss: { condition, found: [] } });
  }

  noEffect(patch: Patch, reason: string): void {
    this.#note(patch, { outcome: 'no-effect', reason });
  }

  /** A merge met its target, and left it as it was. */
  unchanged(patch: Patch, reason: string, target: unknown): void {
    const unchanged = this.keepsEffects && [{ resource: this.#resource, before: target, after: target }];
    this.#note(patch, { outcome: 'no-effect', reason, ...(unchanged && { unchanged }) });
  }

  applied<After>(patch: Patch, before: unknown, after: After): After {
    const resource = this.#resource;
    this.#note(patch, this.keepsEffects ? { outcome: 'applied', effects: [{ resource, before, after }] } : APPLIED);
    return after;
  }

  hazard(patch: Patch, code: string, message: string, note: string): void {
    const path = pathOfPatch(patch.index, 'patch');
    this.#addHazard({ code, severity: 'warning', message, note, object: patch.object, path });
  }

  include(trace: Trace): void {
    if (trace === NO_TRACE) return;
    this.#parts.push(trace);
    for (const hazard of trace.hazards) this.#addHazard(hazard);
  }

  finish(): Trace {
    const parts = this.#parts;
    if (!this.#findings && parts.length < 2 && this.#hazards.length === (parts[0] ?? NO_TRACE).hazards.length) {
      return parts[0] ?? NO_TRACE;
    }
    return {
      findings: this.#findings ?? NO_TRACE.findings,
      // A list that grew has room to spare, and a copy has none.
      parts: parts.length ? parts.slice() : NO_TRACE.parts,
      hazards: this.#hazards.length ? this.#hazards : NO_TRACE.hazards,
    };
  }

  #note(patch: Patch, finding: Finding): void {
    const key = keyOf(patch);
    this.#findings ??= new Map();
    const known = this.#findings.get(key);
    this.#findings.set(key, known ? (furthest([known, finding]) as Finding) : finding);
  }

  #addHazard(hazard: Diagnostic): void {
    if (!this.#hazards.some((known) => equal(known, hazard))) this.#hazards.push(hazard);
  }
}
