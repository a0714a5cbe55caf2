import { capturesInbound } from '../../adapt/capture.ts';
import { byIdentity } from '../../base/cached.ts';
import { groupBy, unique, uniqueBy } from '../../base/collections.ts';
import type { FieldPath, ObjectId } from '../../base/diagnostic.ts';
import { type DestinationRule, hostOf } from '../../mesh/destination-rules.ts';
import { endpointsOf } from '../../mesh/endpoints.ts';
import { hostWithin } from '../../mesh/host.ts';
import { selects } from '../../mesh/labels.ts';
import { objects } from '../../mesh/objects.ts';
import type { Service } from '../../mesh/service.ts';
import { idOf } from '../../resources/kinds.ts';
import { ruleFor } from '../../view/client.ts';
import type { ResolvedProxy } from '../../view/proxy.ts';
import { scopeServices } from '../../view/scope.ts';
import { trafficPolicyFor } from '../../view/traffic-policy.ts';
import { type TlsBlock, tlsBlocksOf } from '../tls-blocks.ts';
import type { Survey } from './survey.ts';

/** A DestinationRule's `tls` block, and one port of a sidecar that some client reaches with it. */
export interface TlsUse {
  readonly object: ObjectId;
  readonly path: FieldPath;
  readonly mode: NonNullable<TlsBlock['tls']['mode']>;
  readonly host: string;
  readonly server: ResolvedProxy;
  readonly port: number;
}

export const tlsUses = byIdentity(({ db, proxies }: Survey): readonly TlsUse[] => {
  const written = objects('DestinationRule')
    .all(db)
    .flatMap((rule) => tlsBlocksOf(rule).map((block) => ({ ...block, object: idOf(rule), host: hostOf(rule) })));
  if (!written.length) return [];
  const blocks = groupBy(written, ({ tls }) => tls);
  const patterns = unique(written.map(({ host }) => host));
  const sidecars = new Map(
    proxies.flatMap((proxy) => (proxy.role === 'sidecar' ? proxy.ips.map((ip) => [ip, proxy]) : [])),
  );
  const isNamed = byIdentity((service: Service) => patterns.some((pattern) => hostWithin(service.host, pattern)));

  function usesOf(service: Service, rule: DestinationRule): TlsUse[] {
    return service.ports.flatMap(({ port }) =>
      [undefined, ...rule.subsets].flatMap((subset) => {
        const { tls } = trafficPolicyFor(rule, port, subset?.name);
        const block = tls && blocks.get(tls)?.[0];
        if (!block) return [];
        const use = { object: block.object, path: block.path, mode: tls.mode ?? 'DISABLE', host: service.host };
        return endpointsOf(db, service, port).flatMap((endpoint): TlsUse[] => {
          const server = sidecars.get(endpoint.address);
          const isReached =
            server && selects(subset?.labels, endpoint.workload.labels) && capturesInbound(server, endpoint.port);
          return isReached ? [{ ...use, server, port: endpoint.port }] : [];
        });
      }),
    );
  }

  const reached = unique(proxies.map(({ client }) => client)).flatMap((client) =>
    scopeServices(db, client.scope)
      .filter(isNamed)
      .map((service) => ({ service, rule: ruleFor(db, client, service.host) })),
  );
  return uniqueBy(reached, ({ service, rule }) => `${service.namespace} ${service.host} ${rule?.object}`).flatMap(
    ({ service, rule }) => (rule ? usesOf(service, rule) : []),
  );
});
