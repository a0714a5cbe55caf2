import type { Resource } from '../resources/kinds.ts';

/** What a cluster would hold after `written` is applied over `existing`: what it and its controllers set stays. */
export function asUpdateOf(existing: Resource | undefined, written: Resource): Resource {
  if (!existing) return written;
  const { creationTimestamp, deletionTimestamp, labels } = existing.metadata;
  const metadata = { ...written.metadata, creationTimestamp, deletionTimestamp };
  // Others label these too: people a Namespace, and the injector a Pod, whose spec cannot change.
  if (existing.kind === 'Pod' || existing.kind === 'Namespace') {
    const annotations = (existing.metadata.annotations ?? metadata.annotations) && {
      ...existing.metadata.annotations,
      ...metadata.annotations,
    };
    return {
      ...existing,
      metadata: { ...existing.metadata, labels: { ...labels, ...metadata.labels }, annotations },
    } as Resource;
  }
  const updated = { ...written, metadata, ...('status' in existing && { status: existing.status }) } as Resource;
  if (existing.kind !== 'Service' || updated.kind !== 'Service') return updated;
  if (updated.spec.clusterIP || updated.spec.type === 'ExternalName' || !existing.spec.clusterIP) return updated;
  const { clusterIP, clusterIPs, ipFamilies } = existing.spec;
  return { ...updated, spec: { ...updated.spec, clusterIP, clusterIPs, ipFamilies } };
}
