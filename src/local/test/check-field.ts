import { byIdentity, byText } from '../../base/cached.ts';
import { type Diagnostic, formatPath } from '../../base/diagnostic.ts';
import { blame } from '../../base/origin.ts';
import { parseDuration } from '../../envoy/duration.ts';
import { redact } from '../../envoy/redact.ts';
import { valueAt } from '../../inspect/analyze/effects.ts';
import type { Model } from '../sandbox/model.ts';
import { checkEachScope, type Field, madeBy, recordedResource } from './find-fields.ts';
import { endsWithPattern, type Likeness, partMiss, show } from './matchers.ts';
import type { Place } from './place.ts';
import type { ConfigSpec } from './spec.ts';

const plainKey = (name: string): string => name.replaceAll('_', '').toLowerCase();

/** `a["b.c"][0]` as `a.b.c.0`. */
const plainPath = (path: string): string =>
  plainKey(path.replace(/\[(?:"([^"]*)"|([^"[\]]*))\]/g, '.$1$2').replace(/^\./, ''));

/** As a manifest may spell it: `typed_config`, `500ms`, a 64-bit number without quotes, or a zero that is left out. */
const AS_WRITTEN: Likeness = {
  key: plainKey,
  scalars(wanted, found) {
    if (found === undefined) return !wanted;
    const length = parseDuration(`${wanted}`);
    return (
      typeof found !== 'object' &&
      (`${wanted}` === `${found}` || (length !== undefined && length === parseDuration(`${found}`)))
    );
  },
};

/** Each field whose path ends so must have the value, and there must be one. */
export function checkField(model: Model, spec: ConfigSpec, place: Place): Diagnostic | undefined {
  const { field: wanted = '', absent, is } = spec;
  const pattern = plainPath(wanted);
  // Most fields are told apart by their last key, which spares joining their paths.
  const ending = pattern.replace(/.*[.*]/s, '');
  const lastKey = byText(plainKey);
  const isWanted = ({ path }: Field): boolean =>
    lastKey(`${path.at(-1)}`).endsWith(ending) && endsWithPattern(pattern, plainKey(path.join('.')));
  const isWrong = byIdentity(({ value }: Field) => absent || (is !== undefined && !!partMiss(is, value, AS_WRITTEN)));
  return checkEachScope(model, spec, place, isWanted, (fields, scope, proxy) => {
    if (!fields.length && !absent) {
      const help =
        '`glassmesh blame PROXY` lists the fields. Envoy leaves out a zero, so check that with `absent: true`';
      return place.at('field').failure(`${scope} has no field ${wanted}`, { help });
    }
    const wrong = fields.find((field) => isWrong(field));
    if (!wrong) return undefined;
    const { path, steps, resource } = wrong;
    const recorded = recordedResource(model, proxy, wrong);
    const shown = valueAt(redact(resource), steps);
    const miss = absent
      ? `is ${show(shown)}, but should be absent`
      : (partMiss(is, shown, AS_WRITTEN) ?? 'has another value');
    return place
      .at(absent ? 'absent' : 'is')
      .failure(`in ${scope}, ${formatPath(path)} ${miss}`, { note: madeBy(model, blame(recorded, steps)) });
  });
}
