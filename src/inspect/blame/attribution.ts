// Which of a field's origins made its value. Generators tag what they read, at whatever depth is handy for them.
import { unique, uniqueBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { FieldPath } from '../../base/diagnostic.ts';
import { EARLIER, fieldOrigins, type Origin, type PlacedOrigin, type PlaceOrigin } from '../../base/origin.ts';
import { storedObject } from '../find-object.ts';

const isNode = (value: unknown): value is Readonly<Record<string, unknown>> =>
  typeof value === 'object' && value !== null;

const within = new WeakMap<object, readonly Origin[]>();

/** The origins of all the fields in a value, at any depth. */
export function originsWithin(value: unknown): readonly Origin[] {
  if (!isNode(value)) return [];
  let found = within.get(value);
  if (!found) {
    const all = Object.keys(value).flatMap((key) => [...fieldOrigins(value, key), ...originsWithin(value[key])]);
    found = unique(all);
    within.set(value, found);
  }
  return found;
}

/** What the fields around a field hand down to it. */
export interface Heritage {
  /** The origins of the nearest field that was made from its inputs as a whole. */
  readonly makers: readonly Origin[];
  /** Those of all the fields around it, the innermost first. */
  readonly around: readonly Origin[];
}

export const NO_HERITAGE: Heritage = { makers: [], around: [] };

/** Where a generator says which inner fields come from inputs, the others are its own constants. */
export function descend(heritage: Heritage, holder: object, key: string, value: unknown): Heritage {
  const own = fieldOrigins(holder, key);
  if (!own.length) return heritage;
  const direct = own.filter(({ indirect }) => !indirect);
  const isWhole = !isNode(value) || originsWithin(value).every(({ indirect }) => indirect);
  const makers = !isWhole ? [] : direct.length ? direct : heritage.makers;
  return { makers, around: [...own, ...heritage.around] };
}

export const patchIndexOf = ({ object, path }: Origin): number | undefined =>
  object.startsWith('EnvoyFilter/') && path[1] === 'configPatches' ? (path[2] as number | undefined) : undefined;

const valueAt = (root: unknown, path: FieldPath): unknown =>
  path.reduce((holder, step) => (isNode(holder) ? holder[step] : undefined), root);

/** Whether `text` has `word` with no letter or digit next to it. */
function spells(text: string, word: string): boolean {
  for (let at = word ? text.indexOf(word) : -1; at >= 0; at = text.indexOf(word, at + 1)) {
    if (!/[a-z\d]/i.test((text[at - 1] ?? '') + (text[at + word.length] ?? ''))) return true;
  }
  return false;
}

/** A port that shows in a value is no accident. A name such as `http` or `default` may be. */
const isTelling = (written: unknown): boolean => typeof written === 'number' && written > 9;

export type Attribute = (value: unknown, heritage: Heritage) => readonly PlacedOrigin[];

/** Gives the inputs that made a value, the likeliest first, or none for a default. */
export function attributor(db: Database, place: PlaceOrigin): Attribute {
  const inputs = new WeakMap<Origin, unknown>();
  const writtenAt = (origin: Origin): unknown => {
    if (!inputs.has(origin)) inputs.set(origin, valueAt(storedObject(db, origin.object), origin.path));
    return inputs.get(origin);
  };
  return (value, { makers, around }) => {
    const shows = (written: unknown): boolean => !isNode(written) && spells(String(value), String(written ?? ''));
    const isEchoed = (origin: Origin): boolean =>
      patchIndexOf(origin) !== undefined || [writtenAt(origin)].flat().some(shows);
    // A patch that appends to a list does not answer for the items that were there.
    const fitting = makers.filter((origin) => {
      const written = patchIndexOf(origin) === undefined ? undefined : writtenAt(origin);
      return !Array.isArray(written) || written.some((item) => String(item) === String(value));
    });
    const ranked = makers.length
      ? [...fitting.filter(isEchoed), ...fitting]
      : around.filter((origin) => !origin.indirect && isTelling(writtenAt(origin)) && shows(writtenAt(origin)));
    const placed = ranked.map(place).filter(({ object, implied }) => !implied || object.endsWith(EARLIER));
    return uniqueBy(placed, ({ object, line }) => `${object} ${line}`);
  };
}
