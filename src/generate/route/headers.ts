import { nonEmpty, present, sortedEntries } from '../../base/collections.ts';
import { field, from } from '../../base/origin.ts';
import type { Envoy, Route } from '../../envoy/types.ts';
import { isAuthority } from '../../resources/host.ts';
import type { Istio } from '../../resources/istio.ts';

type Headers = Istio<'istio.networking.v1alpha3.Headers'>;
type Operations = Istio<'istio.networking.v1alpha3.Headers.HeaderOperations'>;
type HeaderOption = Envoy<'envoy.config.core.v3.HeaderValueOption'>;

// Envoy refuses changes to these.
const isReserved = (name: string): boolean => name.startsWith(':') || isAuthority(name);

function additions(operations: Operations): HeaderOption[] {
  return (['set', 'add'] as const).flatMap((verb) =>
    sortedEntries(operations[verb])
      .filter(([key]) => !isReserved(key))
      .map(([key, value]) =>
        from(field(operations[verb], key), {
          header: { key, value: value || undefined },
          appendAction: verb === 'set' ? 'OVERWRITE_IF_EXISTS_OR_ADD' : undefined,
        }),
      ),
  );
}

function removals(sides: readonly Operations[]): readonly string[] | undefined {
  return nonEmpty(sides.flatMap(({ remove = [] }) => remove.filter((name) => !isReserved(name))));
}

/** The header changes of a route or a weighted cluster, from each layer in turn. */
export function headerChanges(
  ...layers: readonly (Headers | undefined)[]
): Pick<Route, `${'request' | 'response'}HeadersTo${'Add' | 'Remove'}`> {
  const requests = present(layers.map((headers) => headers?.request));
  const responses = present(layers.map((headers) => headers?.response));
  const removed = (sides: readonly Operations[]): object => sides.map((side) => field(side, 'remove'));
  return {
    requestHeadersToAdd: nonEmpty(requests.flatMap(additions)),
    ...from(removed(requests), { requestHeadersToRemove: removals(requests) }),
    responseHeadersToAdd: nonEmpty(responses.flatMap(additions)),
    ...from(removed(responses), { responseHeadersToRemove: removals(responses) }),
  };
}

/** Setting the Host header is a rewrite to Envoy. */
export function hostRewrite(headers: Headers | undefined): { readonly hostRewriteLiteral: string } | undefined {
  const { set, add } = headers?.request ?? {};
  const [, host] =
    [...sortedEntries(set), ...sortedEntries(add)].find(([key, value]) => isAuthority(key) && value) ?? [];
  return host ? from(headers?.request, { hostRewriteLiteral: host }) : undefined;
}
