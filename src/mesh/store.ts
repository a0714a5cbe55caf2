import { type Database, slot } from '../base/database.ts';
import type { ObjectId } from '../base/diagnostic.ts';
import { storeEarlyRouting } from '../lower/early/hosts.ts';
import { setIngressSettings } from '../lower/ingress/settings.ts';
import { storeLowered } from '../lower/ingress/units.ts';
import type { Kind, Resource } from '../resources/kinds.ts';
import type { LabelSelector } from '../resources/kubernetes.ts';
import { matchesSelector } from '../resources/pod.ts';
import { objects, targetOf } from './objects.ts';
import { meshSettings, SETTINGS_ID } from './settings.ts';

export function isDiscovered(db: Database, namespace: string): boolean {
  const selectors = meshSettings(db).discoverySelectors;
  if (!selectors) return true;
  const labels = objects('Namespace').named(db, undefined, namespace)?.metadata.labels;
  return labels !== undefined && selectors.some((selector) => matchesSelector(selector as LabelSelector, labels));
}

/** The objects that `discoverySelectors` can hide, kept so that they return when their namespace is selected again. */
interface Shelf {
  discovered: boolean;
  readonly resources: Map<ObjectId, Resource>;
}

const SHELVES = slot(() => new Map<string, Shelf>());

function review(db: Database, namespace: string): void {
  const shelf = db.stateOf(SHELVES).get(namespace);
  if (!shelf || shelf.discovered === isDiscovered(db, namespace)) return;
  shelf.discovered = !shelf.discovered;
  for (const [id, resource] of shelf.resources) {
    objects(resource.kind).set(db, id, shelf.discovered ? resource : undefined);
  }
}

/**
 * Puts an object in force, or removes it, inside `Database.update`. Objects in a namespace that `discoverySelectors`
 * leave out never reach the tables, so no query has to ask. Pods stay, since their proxies are served all the same.
 */
export function storeObject(db: Database, kind: Kind, id: ObjectId, resource: Resource | undefined): void {
  const shelves = db.stateOf(SHELVES);
  const end = id.indexOf('/', kind.length + 1);
  if (end < 0 || kind === 'Pod' || id === SETTINGS_ID) {
    objects(kind).set(db, id, resource);
    if (kind === 'Namespace') review(db, id.slice(kind.length + 1));
    if (id === SETTINGS_ID) for (const each of shelves.keys()) review(db, each);
    return;
  }
  const namespace = id.slice(kind.length + 1, end);
  const shelf = shelves.get(namespace) ?? { discovered: isDiscovered(db, namespace), resources: new Map() };
  if (resource) shelf.resources.set(id, resource);
  else shelf.resources.delete(id);
  if (shelf.resources.size) shelves.set(namespace, shelf);
  else shelves.delete(namespace);
  if (shelf.discovered) objects<Kind>(kind).set(db, id, resource);
}

/** Brings what Ingresses and early Istio's routing are lowered into up to date. It follows a batch of `storeObject`, in the same update. */
export function lowerOtherKinds(db: Database): void {
  const { ingressControllerMode: mode, ingressClass, ingressService, ingressSelector } = meshSettings(db);
  const followsSpecification = targetOf(db).ingressSpecification;
  setIngressSettings(db, {
    followsSpecification,
    mode,
    className: ingressClass,
    service: ingressService,
    selector: ingressSelector,
  });
  storeLowered(db);
  if (targetOf(db).earlyIstio) storeEarlyRouting(db);
}
