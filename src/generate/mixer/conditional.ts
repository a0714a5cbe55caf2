// HTTP filters that only some requests meet.
import { any, unpack } from '../../envoy/any.ts';
import type { Any, Envoy, HttpFilter } from '../../envoy/types.ts';
import type { Mark } from './rbac.ts';

type Predicate = Envoy<'xds.type.matcher.v3.Matcher.MatcherList.Predicate'>;

const WRAPPER = 'envoy.extensions.common.matching.v3.ExtensionWithMatcher';
const EXECUTE = 'envoy.extensions.filters.http.composite.v3.ExecuteFilterAction';

function marked({ value, ...place }: Mark): Predicate {
  const input = any('envoy.extensions.matching.common_inputs.network.v3.DynamicMetadataInput', place);
  const matcher = any('envoy.extensions.matching.input_matchers.metadata.v3.Metadata', { value });
  return {
    singlePredicate: {
      input: { name: 'mark', typedConfig: input },
      customMatch: { name: 'marked', typedConfig: matcher },
    },
  };
}

const wrapped = (extensionConfig: HttpFilter, predicate: Predicate, action: Any): HttpFilter => ({
  name: extensionConfig.name,
  typedConfig: any(WRAPPER, {
    extensionConfig,
    xdsMatcher: {
      matcherList: { matchers: [{ predicate, onMatch: { action: { name: 'then', typedConfig: action } } }] },
    },
  }),
});

/** For any other request the filter is not even made. Making one that calls Mixer costs far more than the test. */
export const onlyIf = (predicate: Predicate, filter: HttpFilter): HttpFilter =>
  wrapped(
    { name: filter.name, typedConfig: any('envoy.extensions.filters.http.composite.v3.Composite', {}) },
    predicate,
    any(EXECUTE, { typedConfig: filter }),
  );

export const onlyIfMarked = (mark: Mark | undefined, filter: HttpFilter): HttpFilter =>
  mark ? onlyIf(marked(mark), filter) : filter;

/** Unlike the above, it also meets the response to a marked request that an earlier filter has answered. */
export function skippedUnlessMarked(mark: Mark | undefined, filter: HttpFilter): HttpFilter {
  const skip = any('envoy.extensions.filters.common.matcher.action.v3.SkipFilter', {});
  return mark ? wrapped(filter, { notMatcher: marked(mark) }, skip) : filter;
}

/** The filter's own config, and the mark that it waits for, if any. */
export function unwrapConditional(config: Any): { readonly config: Any; readonly mark?: Mark } {
  const wrapper = unpack(config, WRAPPER);
  if (!wrapper) return { config };
  const { predicate, onMatch } = wrapper.xdsMatcher?.matcherList?.matchers?.[0] ?? {};
  const { input, customMatch } = (predicate?.notMatcher ?? predicate)?.singlePredicate ?? {};
  const filter = unpack(onMatch?.action?.typedConfig, EXECUTE)?.typedConfig ?? wrapper.extensionConfig;
  return {
    config: filter?.typedConfig as Any,
    mark: customMatch && ({ ...input?.typedConfig, value: customMatch.typedConfig?.value } as Mark),
  };
}
