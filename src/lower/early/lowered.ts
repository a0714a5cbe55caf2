import type { FieldPath, ObjectId } from '../../base/diagnostic.ts';
import { field, from } from '../../base/origin.ts';
import { formatDuration, parseDuration } from '../../envoy/duration.ts';
import { parseServiceHost } from '../../resources/host.ts';
import { idOf, type Resource, type ResourceOf } from '../../resources/kinds.ts';
import { AFTER_ALL } from '../../resources/objects.ts';

/** An object, or a part of one, that does nothing. */
export interface Idle {
  readonly object: ObjectId;
  readonly path: FieldPath;
  /** Ends the sentence "it has no effect:". */
  readonly why: string;
  readonly help: string;
}

type CoreKind = 'VirtualService' | 'DestinationRule' | 'ServiceEntry';

/** No user's object can have a colon in its name. */
const MARK = ':early';

export const isFromEarlyIstio = ({ metadata }: { readonly metadata: { readonly name: string } }): boolean =>
  metadata.name.endsWith(MARK);

export const nameWithoutMark = ({ metadata }: Resource): string => metadata.name.slice(0, -MARK.length);

/** Where age decides, it yields to every object that a user wrote, so that today's kinds can take over one host at a time. */
export function loweredFrom<K extends CoreKind>(
  first: Resource,
  kind: K,
  { name, namespace }: { readonly name: string; readonly namespace: string },
  spec: ResourceOf<K>['spec'],
): ResourceOf<K> {
  return {
    apiVersion: 'networking.istio.io/v1',
    kind,
    metadata: from(field(first.metadata, 'name'), { name: name + MARK, namespace, creationTimestamp: AFTER_ALL }),
    spec,
    loweredFrom: { object: idOf(first), path: ['spec'] },
  } as unknown as ResourceOf<K>;
}

/**
 * The namespace whose objects speak for every caller of a host: the Service's own if it has any, or else that of the
 * oldest. Those of other namespaces govern only the callers there, so that no tenant overrides a service's owner.
 */
export function leadingNamespace(host: string, oldestFirst: readonly Resource[]): string | undefined {
  const namespaces = oldestFirst.map(({ metadata }) => metadata.namespace);
  const owner = parseServiceHost(host)?.namespace;
  return namespaces.includes(owner) ? owner : namespaces[0];
}

export const canonicalDuration = (text: string | undefined): string | undefined =>
  text && formatDuration(parseDuration(text) ?? 0n);
