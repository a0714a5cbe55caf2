// What the API server does to an Ingress that is created without a class.
import { compareText } from '../../base/collections.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import type { Resource, ResourceOf } from '../../resources/kinds.ts';
import { byAge, creationTime } from '../../resources/objects.ts';

type IngressClass = ResourceOf<'IngressClass'>;

export const isMarkedDefault = ({ metadata }: IngressClass): boolean =>
  metadata.annotations?.['ingressclass.kubernetes.io/is-default-class'] === 'true';

export const newestFirst = (a: IngressClass, b: IngressClass): number =>
  compareText(creationTime(b), creationTime(a)) || byAge(a, b);

/** Sees objects in the order in which they are applied, and notes on each Ingress which class was the default then. */
export class Admission {
  readonly #defaults = new Map<ObjectId, IngressClass>();

  admit(id: ObjectId, resource: Resource | undefined): Resource | undefined {
    if (resource?.kind === 'IngressClass' && isMarkedDefault(resource)) this.#defaults.set(id, resource);
    else this.#defaults.delete(id);
    if (resource?.kind !== 'Ingress' || resource.spec.ingressClassName) return resource;
    return { ...resource, admittedClass: [...this.#defaults.values()].sort(newestFirst)[0]?.metadata.name };
  }
}
