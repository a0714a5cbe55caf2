import { byIdentity } from '../../base/cached.ts';
import { unique } from '../../base/collections.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import type { Route, VirtualHost } from '../../envoy/types.ts';
import { managersOf } from './managers.ts';
import type { View } from './views.ts';

/** The VirtualService that made a route, by the metadata that Istio gives it. */
export function ownerOf({ metadata }: Route): ObjectId | undefined {
  const [, namespace, name] =
    /namespaces\/([^/]+)\/virtual-service\/(.+)$/.exec(String(metadata?.filterMetadata?.istio?.config)) ?? [];
  return name && `VirtualService/${namespace}/${name}`;
}

/** Inbound ones too. */
export const virtualHostsOf = byIdentity((view: View): readonly VirtualHost[] =>
  unique(managersOf(view).map(({ routes }) => routes)).flatMap((routes) => routes?.virtualHosts ?? []),
);
