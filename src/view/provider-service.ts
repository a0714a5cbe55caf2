import type { Database } from '../base/database.ts';
import { servicesWithHost } from '../mesh/services.ts';

/** The host that an extension provider's `service` names: `NAMESPACE/HOST`, or a `HOST` that only one namespace has. */
export function providerHost(db: Database, service: string): string | undefined {
  const [host = '', namespace] = service.split('/').reverse();
  const found = servicesWithHost(db, host).filter((each) => namespace === undefined || each.namespace === namespace);
  return found.length === 1 ? host : undefined;
}
