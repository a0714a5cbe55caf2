import type { FieldPath } from '../../../base/diagnostic.ts';
import { refusals } from '../../../compile/refusals.ts';
import { typeNameOf, typeUrl } from '../../../envoy/any.ts';
import { envoySchema } from '../../../envoy/envoy-schema.ts';
import { objects } from '../../../mesh/objects.ts';
import { idOf } from '../../../resources/kinds.ts';
import { shortName } from '../../../verify/problem.ts';
import { pathOfPatch } from '../../../view/patch.ts';
import { type Rule, under } from '../rule.ts';

const isRemoved = (type: string): boolean =>
  /^envoy\.(api|config)\.(\w+\.)*v2(alpha\d?)?\./.test(type) && !envoySchema.find(type);

function removedIn(value: unknown, path: FieldPath): { type: string; path: FieldPath }[] {
  if (typeof value === 'string') {
    return /^(@type|type_?url)$/i.test(String(path.at(-1))) && isRemoved(typeNameOf(value))
      ? [{ type: typeNameOf(value), path }]
      : [];
  }
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) =>
    removedIn(item, [...path, Array.isArray(value) ? Number(key) : key]),
  );
}

/** The v3 message of the same name whose package shares the most words. */
function successorOf(old: string): string | undefined {
  const words = (type: string): string[] => type.replaceAll('_', '').replace('filters', 'filter').split('.');
  const shared = (type: string): number =>
    words(type).filter((word) => words(old).includes(word)).length - words(type).length / 100;
  return envoySchema
    .messageNames()
    .filter((type) => type.startsWith('envoy.') && type.includes('.v3') && shortName(type) === shortName(old))
    .sort((a, b) => shared(b) - shared(a))[0];
}

export const removedType: Rule = {
  code: 'removed-type',
  severity: 'error',
  explanation: `A patch uses a type of Envoy's v2 API, which has been removed. Istio refuses the whole object, its valid
    patches included; inside a TypedStruct, the type reaches Envoy, which rejects it. The finding names the v3 type.`,
  *check({ db }) {
    const refused = refusals.all(db).flatMap(({ partial }) => (partial.kind === 'EnvoyFilter' ? [partial] : []));
    for (const filter of [...refused, ...objects('EnvoyFilter').all(db)]) {
      for (const [index, { patch }] of (filter.spec.configPatches ?? []).entries()) {
        for (const { type, path } of removedIn(patch?.value, pathOfPatch(index, 'patch', 'value'))) {
          const successor = successorOf(type);
          yield {
            object: idOf(filter),
            path,
            message: `patch ${index} of ${idOf(filter)} has the type ${type}, but Envoy's v2 API has been removed, so ${refused.includes(filter) ? 'Istio refuses the whole object' : 'Envoy rejects it'}`,
            help: `use ${successor ? typeUrl(successor) : "the extension's v3 type"}, and check its fields, as some were renamed`,
            replaces: (each) =>
              under(path, 'invalid-value')(each) || (each.code === 'unknown-type' && each.message.includes(type)),
          };
        }
      }
    }
  },
};
