import { nonEmpty, present } from '../../base/collections.ts';
import { from } from '../../base/origin.ts';
import { any } from '../../envoy/any.ts';
import type { Envoy, HttpFilter } from '../../envoy/types.ts';
import type { HeaderEdit } from '../../mesh/mixer/model.ts';
import { asFormatText } from '../../resources/format-text.ts';
import type { Literal } from '../../resources/mixer/expression/expression.ts';
import { onlyIf, skippedUnlessMarked } from './conditional.ts';
import type { Edits } from './plan.ts';
import { FILTER_PREFIX, gateOf, type Mark, type Step } from './rbac.ts';

type Mutation = Envoy<'envoy.config.common.mutation_rules.v3.HeaderMutation'>;

function mutationsOf(edits: readonly HeaderEdit[], side: HeaderEdit['on']): readonly Mutation[] | undefined {
  const mutations = edits
    .filter(({ on }) => on === side)
    .flatMap((edit): Mutation[] => {
      const texts = present(edit.values.map((each) => String((each as Literal).value ?? '') || undefined));
      const added = texts.map((text) => ({ append: { header: { key: edit.name, value: asFormatText(text) } } }));
      return from(edit, [...(edit.clears ? [{ remove: edit.name }] : []), ...added]);
    });
  return nonEmpty(mutations);
}

/** Changes the headers of the requests that have a mark, or of all. */
function mutationFilter(name: string, edits: readonly HeaderEdit[], mark: Mark | undefined): HttpFilter {
  return skippedUnlessMarked(mark, {
    name: FILTER_PREFIX + name,
    typedConfig: any('envoy.extensions.filters.http.header_mutation.v3.HeaderMutation', {
      mutations: { requestMutations: mutationsOf(edits, 'request'), responseMutations: mutationsOf(edits, 'response') },
    }),
  });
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
  const names = headers.filter((key) => !SINGLE.test(key));
  if (!names.length) return undefined;
  const requestMutations = names.map(
    (key): Mutation => ({
      append: { header: { key, value: `%CEL(request.headers['${key}'])%` }, appendAction: 'OVERWRITE_IF_EXISTS' },
    }),
  );
  // CEL is slow. This input joins the values too, so a header in which it finds no comma came at most once.
  const predicate = names.map((headerName) => ({
    singlePredicate: {
      input: { name: 'header', typedConfig: any('envoy.type.matcher.v3.HttpRequestHeaderMatchInput', { headerName }) },
      valueMatch: { contains: ',' },
    },
  }));
  return onlyIf(predicate.length > 1 ? { orMatcher: { predicate } } : { ...predicate[0] }, {
    name: JOINING_FILTER,
    typedConfig: any('envoy.extensions.filters.http.header_mutation.v3.HeaderMutation', {
      mutations: { requestMutations },
    }),
  });
}
