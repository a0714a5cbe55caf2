import { present } from '../../base/collections.ts';
import { GlassmeshError } from '../../base/error.ts';
import type { TargetName } from '../../base/target.ts';
import { someOf } from '../../base/words.ts';
import { JSON_FORMS } from '../../envoy/well-known.ts';
import { type DescribedField, type DescribedType, describeType } from '../../inspect/schema/describe-type.ts';
import { findType } from '../../inspect/schema/find-type.ts';
import { manifestSchema } from '../../inspect/schema/json-schema.ts';
import { printJson, write } from '../output/output.ts';
import { formatTable } from '../output/table.ts';

interface SchemaOptions {
  readonly jsonSchema?: boolean;
  readonly target: TargetName;
  readonly output: 'text' | 'json';
}

const NEWER = 'unknown to istiod 1.29';

function typeText({ type, list, mapKey, values }: DescribedField): string {
  const wrapped = JSON_FORMS.get(type)?.wraps;
  const item = values?.join(' | ') ?? wrapped ?? type.replace('google.protobuf.', '');
  return list ? `list of ${item}` : mapKey ? `map of ${item}` : item;
}

/** `{uint32: {gt: 0}}` as `gt 0`. */
function rulesText(rules: object): string[] {
  return Object.entries(rules).flatMap(([name, value]) => {
    if (typeof value === 'object' && !Array.isArray(value)) return rulesText(value);
    if (name === 'definedOnly' || value === false) return [];
    return value === true ? name : `${name} ${value}`;
  });
}

function formatType({
  name,
  typeUrl,
  deprecated,
  newer,
  fields = [],
  requiredOneofs,
  values,
  others,
}: DescribedType): string {
  const isIstio = name.startsWith('istio.');
  const rows = fields.map((field) => {
    const choice =
      field.oneof && `${requiredOneofs?.includes(field.oneof) ? 'exactly' : 'at most'} one of ${field.oneof}`;
    const notes = present([choice, field.disallowed && 'Envoy refuses it', field.newer && NEWER]);
    return [
      isIstio ? field.jsonName : field.name,
      typeText(field),
      [...notes, ...rulesText(field.rules ?? {})].join(', '),
    ];
  });
  const head = present([name, deprecated && '(deprecated)', newer && `(${NEWER})`]).join(' ');
  return present([
    `${head}\n${typeUrl && !isIstio ? `"@type": ${typeUrl}\n` : ''}`,
    values
      ? `${values.join('\n')}\n`
      : rows.length
        ? formatTable(['FIELD', 'TYPE', 'NOTES'], rows)
        : 'It has no fields.\n',
    others.length > 0 && `The name also fits ${someOf(others, 6)}\n`,
  ]).join('\n');
}

export async function run([name]: string[], { jsonSchema, target, output }: SchemaOptions): Promise<number> {
  if ((name === undefined) !== Boolean(jsonSchema)) {
    throw new GlassmeshError('usage', 'give either a type or --json-schema', {
      help: 'try `glassmesh schema Lua`, `glassmesh schema VirtualService.http` or `glassmesh schema --json-schema`',
    });
  }
  if (name === undefined) await write(`${JSON.stringify(manifestSchema(target === 'istio'))}\n`);
  else {
    const type = describeType(findType(name));
    await (output === 'json' ? printJson(type) : write(formatType(type)));
  }
  return 0;
}
