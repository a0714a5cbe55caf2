// A verdict in words: diagnostics, and the outcomes of patches.
import { uniqueBy } from '../base/collections.ts';
import { type Diagnostic, type FieldPath, formatPath, type ObjectId } from '../base/diagnostic.ts';
import { redactText } from '../envoy/redact.ts';
import { targetOf } from '../mesh/objects.ts';
import { outcomeOf, type PatchOutcome } from '../patch/outcome.ts';
import { objectId } from '../resources/kinds.ts';
import { pathOfPatch } from '../view/patch.ts';
import { type Fault, faultsBeyond, isCrash, NOUNS } from './fault.ts';
import { OPTIONAL_ANNOTATION } from './guards.ts';
import type { Culprit } from './isolate.ts';
import { selectsProxy } from './refusals.ts';
import { pathOfValue } from './suspects.ts';
import type { Verdict, Withheld } from './verdict.ts';

const MOST_FAULTS_SHOWN = 5;

const INSTEAD: Readonly<Record<Withheld['instead'], string>> = {
  'earlier version': 'its last accepted version stays in force',
  nothing: 'the proxy goes on without it',
  refusal: 'the traffic that it would have seen is refused',
};

const placeOf = ({ type, name, path }: Fault): string =>
  `the ${NOUNS[type]}${name && ` "${name}"`}${path.length ? ` at ${formatPath(path)}` : ''}`;

const distinct = (faults: readonly Fault[]): Fault[] =>
  uniqueBy(faults, ({ message }) => message).slice(0, MOST_FAULTS_SHOWN);

/** The field that has the offending value, or else the patch without which the fault goes. */
function pathOfCause(
  { inquiry, rollback, culprits }: Verdict,
  { id, latest }: Culprit,
  fault: Fault,
): FieldPath | undefined {
  const { resource } = latest;
  if (resource.kind !== 'EnvoyFilter') return pathOfValue(resource, fault);
  const patches = resource.spec.configPatches ?? [];
  const others = new Map([...rollback, ...culprits.map((each) => [each.id, each.fallback] as const)]);
  const goesWithout = (index: number): boolean => {
    const spec = { ...resource.spec, configPatches: patches.toSpliced(index, 1) };
    const { faults } = inquiry.attempt(new Map(others).set(id, { ...latest, resource: { ...resource, spec } }));
    return faultsBeyond([fault], faults).length > 0;
  };
  const inValues = patches.map(({ patch }) => pathOfValue(patch?.value, fault));
  const holders = inValues.flatMap((path, at) => (path ? [at] : []));
  const index =
    patches.length === 1 ? 0 : holders.length === 1 ? holders[0] : [...patches.keys()].findLast(goesWithout);
  if (index === undefined) return ['spec', 'configPatches'];
  const inner = inValues[index];
  return inner ? pathOfPatch(index, 'patch', 'value', ...inner) : pathOfPatch(index, 'patch');
}

function ofCrash({ code, message }: Fault, object: ObjectId, result: string): Diagnostic {
  return {
    code,
    severity: 'error',
    message: `glassmesh failed on ${object} in a way that it should not. ${result}`,
    note: message,
    help: 'please report this',
    object,
  };
}

function ofCulprit(verdict: Verdict, culprit: Culprit): Diagnostic[] {
  const instead = verdict.withheld.find(({ id }) => id === culprit.id)?.instead;
  const result = instead
    ? `The object is withheld, and ${INSTEAD[instead]}`
    : 'istiod sends it all the same: a running proxy keeps its old config, and a new one does not become ready';
  const crash = culprit.faults.find(isCrash);
  if (crash) return [ofCrash(crash, culprit.id, result)];
  return distinct(culprit.faults).map((fault) => ({
    code: fault.code,
    severity: 'error',
    message: `Envoy would reject the config that ${culprit.id} makes: ${fault.message}`,
    note: `found in ${placeOf(fault)}. ${result}`,
    object: culprit.id,
    path: pathOfCause(verdict, culprit, fault),
  }));
}

function ofWithheld({ id: object, cause, instead }: Withheld): Diagnostic[] {
  const found: Diagnostic[] = [];
  if (cause.type === 'rejected' && cause.certain) {
    found.push({
      code: 'rejected-by-envoy',
      severity: 'error',
      message: `Envoy rejected the ${NOUNS[cause.ban.type]} that ${object} makes: ${redactText(cause.ban.message)}`,
      note: `the object is withheld from that workload, and ${INSTEAD[instead]}`,
      help: 'it is tried again when the object changes',
      object,
    });
  }
  if (instead === 'refusal') {
    found.push({
      code: 'traffic-refused',
      severity: 'error',
      message: `${object} may be what authenticates requests, and has no valid version, so the traffic that it would have seen is refused`,
      note: 'workloads that were already being served without it go on as they were',
      help: `mend the object, or annotate it ${OPTIONAL_ANNOTATION}: "true" if traffic may pass without it`,
      object,
    });
  }
  return found;
}

export function diagnosticsOf(verdict: Verdict): readonly Diagnostic[] {
  const { draft, culprits, withheld, db } = verdict;
  if (!draft.faults.length && !draft.trace.hazards.length && !withheld.length) return draft.selection.notices;
  const predicts = targetOf(db).name === 'istio';
  const remaining =
    predicts && culprits.length
      ? verdict.inquiry.attempt(new Map(culprits.map(({ id, fallback }) => [id, fallback])))
      : draft;
  return [
    ...draft.selection.notices,
    ...culprits.flatMap((culprit) => ofCulprit(verdict, culprit)),
    ...withheld.flatMap(ofWithheld),
    ...distinct(remaining.faults).map((fault): Diagnostic => {
      const { namespace, name } = draft.selection.proxy;
      const object = objectId('Pod', namespace, name);
      if (isCrash(fault)) return ofCrash(fault, object, 'Its proxy keeps the config that it has');
      return {
        code: fault.code,
        severity: 'error',
        message: `Envoy would reject ${placeOf(fault)}: ${fault.message}`,
        note: 'withholding an object does not mend this; look at the pod’s annotations and endpoints',
        object,
      };
    }),
    ...draft.trace.hazards.map(
      (hazard): Diagnostic =>
        predicts ? { ...hazard, severity: 'error', message: `cannot predict istiod: ${hazard.message}` } : hazard,
    ),
  ];
}

function whyWithheld({ cause, instead }: Withheld): string {
  if (cause.type === 'invalid' && cause.culprit.faults.some(isCrash))
    return `glassmesh failed on it; ${INSTEAD[instead]}`;
  const why =
    cause.type === 'refused'
      ? `the object is invalid (${cause.message})`
      : cause.type === 'invalid'
        ? `Envoy would reject the result (${cause.culprit.faults[0]?.message})`
        : `Envoy rejected the result (${redactText(cause.ban.message)})`;
  return `${why}; ${INSTEAD[instead]}`;
}

/** One for each patch of each EnvoyFilter that selects the proxy, as last written. */
export function outcomesOf({ draft, withheld, db }: Verdict): PatchOutcome[] {
  const held = uniqueBy(withheld, ({ id }) => id).flatMap((each) => {
    const { id: object, resource } = each;
    if (resource.kind !== 'EnvoyFilter' || !selectsProxy(db, resource, draft.selection.proxy)) return [];
    const reason = whyWithheld(each);
    return [...(resource.spec.configPatches ?? [{}]).keys()].map(
      (patch): PatchOutcome => ({ object, patch, outcome: 'withheld', reason }),
    );
  });
  const applied = draft.selection.patches.filter((patch) => !held.some(({ object }) => object === patch.object));
  return [...applied.map((patch) => outcomeOf(draft.trace, patch)), ...held];
}
