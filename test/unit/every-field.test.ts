import { describe, expect, test } from 'vitest';
import { formatPath } from '../../src/base/diagnostic.ts';
import { equal } from '../../src/base/equal.ts';
import { blame, fieldOrigins } from '../../src/base/origin.ts';
import { istioSchema } from '../../src/resources/istio.ts';
import { SPEC_TYPES } from '../../src/resources/kinds.ts';
import { afterEditing, compilerFor, leavesOf, SUBJECTS } from '../support/field-edits.ts';

const KINDS = [
  'Gateway',
  'VirtualService',
  'DestinationRule',
  'ServiceEntry',
  'WorkloadEntry',
  'WorkloadGroup',
  'Sidecar',
  'ProxyConfig',
  'PeerAuthentication',
  'RequestAuthentication',
  'AuthorizationPolicy',
  'Telemetry',
];

/** These only steer the fetching of keys, which key-set-keeper.test.ts covers. */
const FETCHING = ['jwksUri', 'timeout'].map((name) => `istio.security.v1beta1.JWTRule.${name}`);
/** It is valid only if `value` comes or goes with it, which telemetry.test.ts covers. */
const TAG_OPERATION = 'istio.telemetry.v1alpha1.MetricsOverrides.TagOverride.operation';
/** It goes on Envoy's command line, which test/cluster/data-plane.test.ts covers. */
const CONCURRENCY = 'istio.networking.v1beta1.ProxyConfig.concurrency';
const COVERED_ELSEWHERE = [...FETCHING, TAG_OPERATION, CONCURRENCY];

const SELECTORS = ['selector', 'workloadSelector'];
/** These say where a whole object applies, so what they change may blame any part of it. */
const SELECTING = ['host', 'exportTo', ...SELECTORS, 'targetRef', 'targetRefs'];

const startsWith = (path, prefix) => prefix.every((step, at) => step === path[at]);
const isObject = (value) => typeof value === 'object' && value !== null;

const trials = new Map();

/** Each field of a subject, with the mesh before and after an edit of that field. */
function trialsOf(subject) {
  if (!trials.has(subject)) {
    const compile = compilerFor(subject);
    const before = compile(subject.object);
    const own = before.diagnostics.filter(({ object }) => object === subject.id);
    const isKindDiagnosed = own.some(({ code, path }) => code === 'not-implemented' && equal(path, ['kind']));
    const diagnosed = own.filter(
      ({ severity, message }) => severity === 'error' || /not implemented|no effect/.test(message),
    );
    const tried = leavesOf(subject.object).map((leaf) => {
      const isDiagnosed = diagnosed.some(({ path }) => startsWith(leaf.path, path));
      return {
        ...leaf,
        isDiagnosed,
        before,
        after: isDiagnosed || isKindDiagnosed ? undefined : afterEditing(compile, subject.object, leaf, before),
      };
    });
    trials.set(subject, { isKindDiagnosed, tried });
  }
  return trials.get(subject);
}

function fieldsUnder(type, found = new Set()) {
  for (const field of istioSchema.message(type).fields) {
    const name = `${type}.${field.jsonName}`;
    if (found.has(name)) continue;
    found.add(name);
    if (field.kind === 'message' && field.type.startsWith('istio.')) fieldsUnder(field.type, found);
  }
  return found;
}

test.each(KINDS)('every field of %s changes the config or gets a diagnostic', (kind) => {
  const own = SUBJECTS.filter(({ object }) => object.kind === kind).map(trialsOf);
  expect(own).not.toEqual([]);
  const covered = SUBJECTS.flatMap((subject) => trialsOf(subject).tried)
    .filter(({ after, isDiagnosed }) => after || isDiagnosed)
    .flatMap(({ fields }) => fields);
  const expected = own.every(({ isKindDiagnosed }) => isKindDiagnosed) ? [] : [...fieldsUnder(SPEC_TYPES[kind])];
  expect(expected.filter((name) => !covered.includes(name) && !COVERED_ELSEWHERE.includes(name))).toEqual([]);
});

/** The paths at which two values differ, on each side. List items pair up by name, or else in order. */
function* changes(a, b, paths) {
  if (equal(a, b)) return;
  if (!isObject(a) || !isObject(b)) return yield paths;
  if (!Array.isArray(a)) {
    for (const key of new Set([...Object.keys(a), ...Object.keys(b)])) {
      yield* changes(
        a[key],
        b[key],
        paths.map((path) => [...path, key]),
      );
    }
    return;
  }
  const unmatched = (own, other) => [...own.keys()].filter((at) => !other.some((item) => equal(item, own[at])));
  const [gone, come] = [unmatched(a, b), unmatched(b, a)];
  const nameOf = (item) => item.name ?? item.clusterName;
  const isSameShape = gone.length === come.length && gone.every((at, n) => nameOf(a[at]) === nameOf(b[come[n]]));
  if (isSameShape) {
    for (const [n, at] of gone.entries())
      yield* changes(a[at], b[come[n]], [
        [...paths[0], at],
        [...paths[1], come[n]],
      ]);
    return;
  }
  // An item that comes or goes may push others out, so the list's changed items answer together.
  yield [paths[0], paths[1], gone.map((at) => a[at]), come.map((at) => b[at])];
}

function originsWithin(value) {
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([key, item]) => [...fieldOrigins(value, key), ...originsWithin(item)]);
}

/** What answers for a change on one side: the field and those around it, and the items that came or went. */
function answering({ configs, removals }, path, items, isSelecting) {
  const value = path.reduce((node, step) => node?.[step], configs);
  const asking = ({ clusterName }) => configs[path[0]].clusters.filter(({ name }) => name === clusterName);
  return [
    ...blame(configs, path),
    // Endpoints come and go with the cluster that asks for them.
    ...originsWithin(path.length === 2 && path[1] === 'endpoints' ? items?.flatMap(asking) : undefined),
    // What a selector keeps out is not there to ask, so what it let in answers.
    ...originsWithin(isSelecting ? value : (items ?? value)),
    // Nor is what a patch removed. `blame` takes that from the patch's outcome.
    ...(items || value === undefined ? removals : []),
  ];
}

describe('every output that an edit changes blames the edited field', () => {
  test.each(SUBJECTS)('$id', (subject) => {
    const unexplained = trialsOf(subject).tried.flatMap(({ path: edited, before, after }) => {
      const isSelecting = SELECTING.includes(edited[1]);
      const isEdited = ({ object, path }) =>
        object === subject.id && (isSelecting || startsWith(edited, path) || startsWith(path, edited));
      // A label and the selector that reads it are two ends of one match.
      const isLabel = edited.at(-2) === 'labels' && edited.at(-3) === 'metadata';
      const explains = (origin) =>
        isEdited(origin) || isEdited(before.place(origin)) || (isLabel && SELECTORS.includes(origin.path[1]));
      return (
        [...changes(before.configs, after?.configs ?? before.configs, [[], []])]
          // A proxy that comes or goes has no field to blame.
          .filter(([path]) => path.length > 1)
          .filter(
            ([oldPath, newPath, gone, come]) =>
              !answering(before, oldPath, gone, isSelecting).some(explains) &&
              !answering(after, newPath, come, isSelecting).some(explains),
          )
          .map(([path]) => `${formatPath(edited)} changed ${formatPath(path)}`)
      );
    });
    expect(unexplained).toEqual([]);
  });
});

test.each(SUBJECTS.filter(({ object }) => !KINDS.includes(object.kind)))('$id is valid and has effects', (subject) => {
  expect(trialsOf(subject).tried.filter(({ isDiagnosed }) => isDiagnosed)).toEqual([]);
  expect(trialsOf(subject).tried.some(({ after }) => after)).toBe(true);
});
