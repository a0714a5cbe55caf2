import type { Database } from '../base/database.ts';
import { meshSettings } from './settings.ts';

export function spiffeId(db: Database, namespace: string, serviceAccount: string): string {
  return `spiffe://${meshSettings(db).trustDomain.replaceAll('@', '.')}/ns/${namespace}/sa/${serviceAccount}`;
}

/** An identity, and if it is a workload's, the same workload in each of the other trust domains. */
export function withAliases(identity: string, aliases: readonly string[]): string[] {
  const workload = /^spiffe:\/\/[^/]*(\/ns\/[^/]*\/sa\/[^/]*)$/.exec(identity)?.[1];
  return workload ? [identity, ...aliases.map((domain) => `spiffe://${domain}${workload}`)] : [identity];
}
