import { envoySchema } from '../../../envoy/envoy-schema.ts';
import { DURATION } from '../../../envoy/well-known.ts';
import { changesTo, insteadOfMerge, type MergedField, mergesOf } from '../merges.ts';
import { showValue } from '../redact.ts';
import type { Rule } from '../rule.ts';
import { atValue } from '../survey.ts';
import { fieldName, titleOf } from '../words.ts';

function isZero({ field, given }: MergedField): boolean {
  if (given === null) return true;
  if (field.list || field.mapKey) return !Object.keys(given as object).length;
  if (field.kind === 'enum') return given === 0 || envoySchema.enum(field.type).numbers.get(String(given)) === 0;
  return field.type !== DURATION && (!given || (given === '0' && !/string/i.test(field.type)));
}

export const mergeIgnoresZero: Rule = {
  code: 'merge-ignores-zero',
  severity: 'warning',
  explanation: `A MERGE sets a field to false, 0, "", [], null or an enum's first value, and the field keeps the value
    that it had. A protobuf merge treats all of these as unset, also inside a wrapper such as BoolValue. Replace the
    whole target, or use an Istio setting for that field.`,
  *check(survey) {
    for (const { run, fields } of mergesOf(survey)) {
      for (const { path, given } of fields.filter(isZero)) {
        const kept = changesTo(survey, run, path).find(({ now }) => now && now !== given);
        if (!kept) continue;
        const { patch, applied } = run;
        yield {
          ...atValue(patch, path),
          message: `${titleOf(patch)} matches, but ${applied.length ? 'one field' : 'it'} has no effect: ${fieldName(path)} stays ${showValue(path, kept.now)} in "${kept.resource}" on ${kept.view.proxy.id}, although it is set to ${JSON.stringify(given)}, because a protobuf merge treats false, 0 and empty values as unset`,
          help: insteadOfMerge(run),
          cause: applied.length || fields.filter(isZero)[0]?.path !== path ? undefined : `effect ${patch.index}`,
        };
      }
    }
  },
};
