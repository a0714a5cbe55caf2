import type { Database } from '../base/database.ts';
import { GlassmeshError } from '../base/error.ts';
import { field, from } from '../base/origin.ts';
import { query, setting } from '../base/query.ts';
import { type Labels, selects } from '../mesh/labels.ts';
import { objects, targetOf } from '../mesh/objects.ts';
import { mergeProxyConfig, meshSettings, rootNamespace } from '../mesh/settings.ts';
import type { Istio } from '../resources/istio.ts';
import { proxyContainer } from '../resources/pod.ts';
import { parseYaml } from '../resources/yaml.ts';
import type { ProxyIdentity } from './identity.ts';
import { metadataOfVariables } from './pod-identity.ts';

export type ProxySettings = Istio<'istio.mesh.v1alpha1.ProxyConfig'>;

const ANNOTATION = 'proxy.istio.io/config';

const meshDefault = setting('default proxy config', (db) => meshSettings(db).defaultConfig);

const parseAnnotation = query('proxy config annotation', (_db, text: string): unknown => {
  try {
    return parseYaml(text);
  } catch (error) {
    // Validation has reported it on the pod.
    if (error instanceof GlassmeshError) return undefined;
    throw error;
  }
});

/** Istio's injector and agent apply a pod's own settings. A hand-written proxy container never gets them from istiod. */
export function appliesPodSettings(db: Database, { namespace, name }: ProxyIdentity): boolean {
  if (targetOf(db).name === 'glassmesh') return true;
  const pod = objects('Pod').named(db, namespace, name);
  return Boolean(pod && proxyContainer(pod)?.env?.some((variable) => variable.name === 'PROXY_CONFIG'));
}

function withResource(
  config: ProxySettings,
  spec: Istio<'istio.networking.v1beta1.ProxyConfig'> | undefined,
): ProxySettings {
  if (!spec) return config;
  return {
    ...config,
    ...(spec.concurrency !== undefined && from(field(spec, 'concurrency'), { concurrency: spec.concurrency })),
    ...(spec.environmentVariables && { proxyMetadata: { ...config.proxyMetadata, ...spec.environmentVariables } }),
  };
}

/** The mesh's defaults, then the ProxyConfigs of the mesh and the namespace, the annotation, and the workload's ProxyConfig. */
export function layeredConfig(
  db: Database,
  { namespace, annotations }: Pick<ProxyIdentity, 'namespace' | 'annotations'>,
  labels: Labels,
): ProxySettings {
  const specsIn = (owner: string): Istio<'istio.networking.v1beta1.ProxyConfig'>[] =>
    objects('ProxyConfig')
      .inNamespace(db, owner)
      .map(({ spec }) => spec);
  const inherited = [rootNamespace(db), namespace]
    .map((owner) => specsIn(owner).find((spec) => !spec.selector))
    .reduce(withResource, meshDefault(db));
  const written = annotations[ANNOTATION] && parseAnnotation(db, annotations[ANNOTATION]);
  return withResource(
    written ? mergeProxyConfig(inherited, written, field(annotations, ANNOTATION)) : inherited,
    specsIn(namespace).find(({ selector }) => selector?.matchLabels && selects(selector.matchLabels, labels)),
  );
}

/** A proxy's ProxyConfig, and its node metadata with what `proxyMetadata` adds to it. */
export function settingsOf(
  db: Database,
  identity: ProxyIdentity,
  labels: Labels,
): { readonly config: ProxySettings; readonly metadata: ProxyIdentity['metadata'] } {
  const { metadata, proxyConfig } = identity;
  if (proxyConfig) return { config: mergeProxyConfig({}, proxyConfig), metadata };
  if (!appliesPodSettings(db, identity)) return { config: meshDefault(db), metadata };
  const config = layeredConfig(db, identity, labels);
  const added = from(config.proxyMetadata, metadataOfVariables(Object.entries(config.proxyMetadata ?? {})));
  return { config, metadata: { ...added, ...metadata } };
}
