import { stockExtensions } from '../../../../generated/envoy/stock-extensions.ts';
import { typeUrl } from '../../../envoy/any.ts';
import { folderOf, HTTP_FILTERS, LISTENER_FILTERS, NETWORK_FILTERS } from '../../../verify/catalog.ts';
import { pathOfPatch } from '../../../view/patch.ts';
import { lastPart } from '../../names.ts';
import { type Rule, under } from '../rule.ts';
import { atValue } from '../survey.ts';
import { titleOf } from '../words.ts';

const CATEGORIES = new Map([
  ['HTTP_FILTER', HTTP_FILTERS],
  ['NETWORK_FILTER', NETWORK_FILTERS],
  ['LISTENER_FILTER', LISTENER_FILTERS],
]);

const plain = (name: string): string => lastPart(name).replaceAll('_', '');

function typeFor(category: string, name: string): string | undefined {
  const types = stockExtensions[category]?.flatMap((extension) => extension.split(' '));
  return types?.find((type) => plain(folderOf(type)) === plain(name) && !/PerRoute|Override$|Policy$/.test(type));
}

export const missingTypedConfig: Rule = {
  code: 'missing-typed-config',
  severity: 'error',
  explanation: `A filter is added with a name but no typed_config. Envoy finds a filter by the type of its config and not
    by its name, so it rejects the listener. Add a typed_config with the filter's "@type", even if it has no other field.`,
  *check({ runs }) {
    for (const { patch } of runs) {
      const { applyTo, operation, value, index } = patch;
      const category = CATEGORIES.get(applyTo);
      if (
        !category ||
        /^MERGE|^REMOVE/.test(operation) ||
        value.typedConfig ||
        value.configDiscovery ||
        value.isOptional
      )
        continue;
      const type = typeFor(category, String(value.name));
      yield {
        ...atValue(patch, []),
        message: `${titleOf(patch)} adds the filter "${value.name ?? ''}" without a typed_config. Envoy finds a filter by its type, not by its name, and rejects the listener`,
        help: `add typed_config: {"@type": "${typeUrl(type ?? 'THE.FILTERS.v3.ConfigType')}"} to the value, with the filter's settings in it`,
        replaces: (each) =>
          under(pathOfPatch(index), 'empty-type')(each) ||
          under(pathOfPatch(index, 'patch', 'value'), 'deprecated')(each),
      };
    }
  },
};
