import type { Database } from '../../base/database.ts';
import type { GatewayReference } from '../../resources/ingress.ts';
import { SYSTEM_NAMESPACE } from '../../resources/kinds.ts';
import type { StringMap } from '../../resources/kubernetes.ts';
import { objects } from '../../resources/objects.ts';
import { ingressSettings } from './settings.ts';

export const INTERNAL_MARK = 'glassmesh/internal';

export interface IngressGateway extends GatewayReference {
  readonly selector: StringMap;
}

export function defaultGateway(db: Database): IngressGateway {
  const { selector, service = '' } = ingressSettings(db);
  const label = selector || (service && service !== 'istio-ingressgateway' ? service : 'ingressgateway');
  return { namespace: SYSTEM_NAMESPACE, service: service || 'istio-ingressgateway', selector: { istio: label } };
}

export function isInternal(db: Database, { namespace, service }: GatewayReference): boolean {
  const { labels, annotations } = objects('Service').named(db, namespace, service)?.metadata ?? {};
  const marks = { ...labels, ...annotations };
  return marks[INTERNAL_MARK] === 'true' || marks['service.beta.kubernetes.io/aws-load-balancer-scheme'] === 'internal';
}

export function gatewayAt(db: Database, reference: GatewayReference | undefined): IngressGateway | undefined {
  if (!reference) return defaultGateway(db);
  const { namespace, service } = reference;
  const selector = objects('Service').named(db, namespace, service)?.spec.selector;
  return selector && Object.keys(selector).length ? { namespace, service, selector } : undefined;
}
