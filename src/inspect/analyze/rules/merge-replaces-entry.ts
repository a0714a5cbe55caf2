import type { FieldPath } from '../../../base/diagnostic.ts';
import { equal } from '../../../base/equal.ts';
import { typeNameOf } from '../../../envoy/any.ts';
import { envoySchema } from '../../../envoy/envoy-schema.ts';
import { type Fields, isObject } from '../../../envoy/json.ts';
import { valueAt } from '../effects.ts';
import { changesTo, mergesOf } from '../merges.ts';
import type { Rule } from '../rule.ts';
import { atValue } from '../survey.ts';
import { fieldName, listOf, titleOf } from '../words.ts';

interface Loss {
  readonly path: FieldPath;
  /** The value sets something else in its place. */
  readonly isChosen: boolean;
}

const speaksHttp2 = (options: unknown): boolean =>
  valueAt(options, ['explicitHttpConfig', 'http2ProtocolOptions']) !== undefined;

/** The fields of `old` that `now` lacks. */
function lostFields(old: unknown, now: unknown, typeName: string | undefined, path: FieldPath): Loss[] {
  if (Array.isArray(old) && Array.isArray(now)) {
    return old.every((entry) => now.some((other) => equal(entry, other))) ? [] : [{ path, isChosen: false }];
  }
  if (old === now || !isObject(old) || !isObject(now) || old['@type'] !== now['@type']) return [];
  // A value must name some protocol, so one that is there for another setting often names the wrong one.
  const downgrade =
    speaksHttp2(old) && !speaksHttp2(now)
      ? [{ path: ['explicitHttpConfig', 'http2ProtocolOptions'], isChosen: false }]
      : [];
  const fields = envoySchema.find(old['@type'] ? typeNameOf(String(old['@type'])) : (typeName ?? ''))?.byName;
  const lost = Object.keys(old).flatMap((name) => {
    const { oneof, type } = fields?.get(name) ?? {};
    if (old[name] === undefined) return [];
    if (now[name] !== undefined) return lostFields(old[name], now[name], type, [...path, name]);
    return {
      path: [...path, name],
      isChosen: !!oneof && Object.keys(now).some((other) => fields?.get(other)?.oneof === oneof),
    };
  });
  return [...downgrade, ...lost];
}

export const mergeReplacesEntry: Rule = {
  code: 'merge-replaces-entry',
  severity: 'warning',
  explanation: `A MERGE replaced a map's entry or a nested typed config whole, and settings that were in it are gone. This
    hits typed_extension_protocol_options, typed_per_filter_config and filter_metadata. Repeat the lost fields in the
    patch's value.`,
  *check(survey) {
    for (const { run, fields } of mergesOf(survey)) {
      for (const { path, field, given } of fields) {
        if (field.list || !isObject(given)) continue;
        const changes = changesTo(survey, run, path);
        for (const key of field.mapKey ? Object.keys(given as Fields).map((each) => [each]) : [[]]) {
          const losses = changes
            .map((change) => ({
              change,
              lost: lostFields(valueAt(change.old, key), valueAt(change.now, key), field.type, []),
            }))
            .filter(({ lost }) => lost.length);
          const [first] = losses;
          if (!first) continue;
          const lost = listOf(losses.flatMap((each) => each.lost.map((loss) => fieldName(loss.path))));
          const needed = listOf(
            losses.flatMap((each) => each.lost.flatMap((loss) => (loss.isChosen ? [] : fieldName(loss.path)))),
          );
          yield {
            ...atValue(run.patch, [...path, ...key]),
            severity: needed ? 'warning' : 'info',
            message: `${titleOf(run.patch)} replaces ${fieldName([...path, ...key])} whole, since MERGE does not look inside it. In ${listOf(
              losses.map(({ change }) => `"${change.resource}"`),
              3,
            )} on ${first.change.view.proxy.id}, this is lost: ${lost}`,
            help: needed
              ? `repeat ${needed} in the patch's value; \`glassmesh proxy-config all ${first.change.view.proxy.id} -o json\`, without this patch, shows what was there`
              : 'check that the value is meant to take its place',
          };
        }
      }
    }
  },
};
