// Advice is tried on the compiler before it is given.
import type { Database } from '../../base/database.ts';
import type { FieldPath } from '../../base/diagnostic.ts';
import { type Draft, draftOf } from '../../compile/draft.ts';
import { outcomeOf, type PatchOutcome } from '../../patch/outcome.ts';
import { idOf } from '../../resources/kinds.ts';
import { type EnvoyFilter, pathOfPatch } from '../../view/patch.ts';
import type { PatchRun } from './survey.ts';
import type { View } from './views.ts';

/** A copy with one field set. */
export function withField<Value>(root: Value, [step, ...rest]: FieldPath, value: unknown): Value {
  if (step === undefined) return value as Value;
  const inner = withField((root as Record<string | number, unknown> | undefined)?.[step], rest, value);
  return (Array.isArray(root) ? root.with(step as number, inner) : { ...root, [step]: inner }) as Value;
}

export const draftWith = (db: Database, { identity }: View, filter: EnvoyFilter): Draft =>
  draftOf(db, identity, { substitutes: [{ id: idOf(filter), filter }] });

/** What a patch would do in a view if one field of its `match` had another value. */
export function tryMatch(
  db: Database,
  { filter, patch }: PatchRun,
  view: View,
  path: FieldPath,
  value: unknown,
): PatchOutcome {
  const edited = withField(filter, pathOfPatch(patch.index, 'match', ...path), value);
  return outcomeOf(draftWith(db, view, edited).trace, patch);
}
