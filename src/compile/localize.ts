import type { LocalPod } from '../adapt/local-pod.ts';
import {
  localizeCluster,
  localizeEndpoints,
  localizeExtensionConfig,
  localizeListener,
  localizeRoutes,
} from '../adapt/localize.ts';
import { cached } from '../base/cached.ts';
import { keepList } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import type { Parts, ProxyConfig } from './proxy-config.ts';

type Localize<Resource> = (db: Database, parts: Parts<Resource>, pod: LocalPod) => Parts<Resource>;

function localizer<Resource extends object>(
  localize: (resource: Resource, pod: LocalPod) => Resource,
): Localize<Resource> {
  const one = cached('localize resource', (_db, resource: Resource, pod: LocalPod) => localize(resource, pod));
  const list = cached('localize list', (db, resources: readonly Resource[], pod: LocalPod) =>
    keepList(
      resources,
      resources.map((resource) => one(db, resource, pod)),
    ),
  );
  return (db, parts, pod) => parts.map((part) => list(db, part, pod));
}

const listeners = localizer(localizeListener);
const routes = localizer(localizeRoutes);
const clusters = localizer(localizeCluster);
const endpoints = localizer(localizeEndpoints);
const extensionConfigs = localizer(localizeExtensionConfig);

/** A config for an Envoy that runs beside all the others on one machine. */
export function localizeConfig(db: Database, config: ProxyConfig, pod: LocalPod): ProxyConfig {
  return {
    listeners: listeners(db, config.listeners, pod),
    routes: routes(db, config.routes, pod),
    clusters: clusters(db, config.clusters, pod),
    endpoints: endpoints(db, config.endpoints, pod),
    extensionConfigs: extensionConfigs(db, config.extensionConfigs, pod),
  };
}
