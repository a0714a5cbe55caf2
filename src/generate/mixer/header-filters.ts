import { nonEmpty, present } from '../../base/collections.ts';
import { from } from '../../base/origin.ts';
import { any } from '../../envoy/any.ts';
import type { Envoy, HttpFilter } from '../../envoy/types.ts';
import type { HeaderEdit } from '../../mesh/mixer/model.ts';
import type { Literal } from '../../resources/mixer/expression/expression.ts';
import type { Edits } from './plan.ts';
import { FILTER_PREFIX, gateOf, type Mark, type Step } from './rbac.ts';
import { asText } from './services.ts';

type Mutation = Envoy<'envoy.config.common.mutation_rules.v3.HeaderMutation'>;

function mutationsOf(edits: readonly HeaderEdit[], side: HeaderEdit['on']): readonly Mutation[] | undefined {
  const mutations = edits
    .filter(({ on }) => on === side)
    .flatMap((edit): Mutation[] => {
      const texts = present(edit.values.map((each) => String((each as Literal).value ?? '') || undefined));
      const added = texts.map((text) => ({ append: { header: { key: edit.name, value: asText(text) } } }));
      return from(edit, [...(edit.clears ? [{ remove: edit.name }] : []), ...added]);
    });
  return nonEmpty(mutations);
}

/** Changes the headers of the requests that have a mark, or of all. */
function mutationFilter(name: string, edits: readonly HeaderEdit[], mark: Mark | undefined): HttpFilter {
  const filter = {
    name: FILTER_PREFIX + name,
    typedConfig: any('envoy.extensions.filters.http.header_mutation.v3.HeaderMutation', {
      mutations: { requestMutations: mutationsOf(edits, 'request'), responseMutations: mutationsOf(edits, 'response') },
    }),
  };
  if (!mark) return filter;
  const { value, ...place } = mark;
  const singlePredicate = {
    input: {
      name: 'mark',
      typedConfig: any('envoy.extensions.matching.common_inputs.network.v3.DynamicMetadataInput', place),
    },
    customMatch: {
      name: 'unmarked',
      typedConfig: any('envoy.extensions.matching.input_matchers.metadata.v3.Metadata', { value, invert: true }),
    },
  };
  const action = { name: 'skip', typedConfig: any('envoy.extensions.filters.common.matcher.action.v3.SkipFilter', {}) };
  return {
    name: filter.name,
    typedConfig: any('envoy.extensions.common.matching.v3.ExtensionWithMatcher', {
      extensionConfig: filter,
      xdsMatcher: { matcherList: { matchers: [{ predicate: { singlePredicate }, onMatch: { action } }] } },
    }),
  };
}

/** Every rule is tested before any header changes. A response meets the filters in reverse, so it has its own. */
export function editFilters(rules: readonly Edits[]): Step[] {
  const gates = rules.map((each, at) => gateOf(`headers${at}`, each.test, 'http'));
  const filtersOn = (side: HeaderEdit['on']): Step[] =>
    rules.flatMap((each, at) => {
      const edits = each.edits.filter(({ on }) => on === side);
      return edits.length ? from(each, mutationFilter(`${side}-headers${at}`, edits, gates[at]?.mark)) : [];
    });
  return [
    ...present(gates.map(({ filter }, at) => from(rules[at], filter))),
    ...filtersOn('request'),
    ...filtersOn('response').reverse(),
  ];
}

/** A check's answer cannot remove a header from the response, but it can leave a mark with the header's name. */
export const removalFilter = (name: string): HttpFilter =>
  mutationFilter(`remove-${name}`, [{ on: 'response', name, clears: true, values: [] }], {
    filter: 'envoy.filters.http.ext_authz',
    path: [{ key: name }],
    value: { stringMatch: { exact: 'remove' } },
  });

/** Envoy keeps one value for each of these. */
const SINGLE = /^(:.*|content-(type|length)|user-agent|x-request-id|x-forwarded-(for|proto))$/;

export const JOINING_FILTER = `${FILTER_PREFIX}join-headers`;

/**
 * Of a header that comes twice, RBAC tests each value, Mixer would be sent the first, and an application may read the
 * last. Joined, it is one value for all three.
 */
export function joiningFilter(headers: readonly string[]): HttpFilter | undefined {
  const requestMutations = headers
    .filter((key) => !SINGLE.test(key))
    .map(
      (key): Mutation => ({
        append: { header: { key, value: `%CEL(request.headers['${key}'])%` }, appendAction: 'OVERWRITE_IF_EXISTS' },
      }),
    );
  if (!requestMutations.length) return undefined;
  return {
    name: JOINING_FILTER,
    typedConfig: any('envoy.extensions.filters.http.header_mutation.v3.HeaderMutation', {
      mutations: { requestMutations },
    }),
  };
}
