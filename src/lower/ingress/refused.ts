import { CLASS_ANNOTATION, type IngressRule } from '../../resources/ingress.ts';
import { ingressHost } from '../../resources/ingress-shapes.ts';
import type { Resource } from '../../resources/kinds.ts';
import { PREFIXES } from './annotations.ts';
import { SOUNDS_LIKE_GUARD } from './catalog.ts';

const NOWHERE = { service: { name: 'none', port: { number: 80 } } };

function readableRule({ host = '', http }: IngressRule): IngressRule[] {
  const paths = (http?.paths ?? []).flatMap(({ path = '/', pathType }) =>
    path.startsWith('/')
      ? [{ path, pathType: pathType === 'Exact' ? pathType : ('Prefix' as const), backend: NOWHERE }]
      : [],
  );
  return paths.length && !(host && ingressHost(host)) ? [{ host, http: { paths } }] : [];
}

/**
 * What stands in for a refused Ingress that may have guarded its paths: the same paths, refusing traffic. Without it
 * their requests would go to an open path beside them.
 */
export function standInFor(partial: Resource): Resource | undefined {
  if (partial.kind !== 'Ingress') return undefined;
  const { metadata, spec } = partial;
  const prefixes = Object.values(PREFIXES).flat();
  const keys = Object.keys(metadata.annotations ?? {}).filter((key) =>
    prefixes.some((prefix) => key.startsWith(prefix)),
  );
  if (!keys.some((key) => SOUNDS_LIKE_GUARD.test(key))) return undefined;
  const kept = Object.entries(metadata.annotations ?? {}).filter(
    ([key, value]) =>
      value !== undefined && (key === CLASS_ANNOTATION || /\/(use-regex|group\.\w+|scheme|listen-ports)$/.test(key)),
  );
  return {
    ...partial,
    metadata: { ...metadata, annotations: Object.fromEntries(kept) },
    spec: { ingressClassName: spec?.ingressClassName, rules: spec?.rules?.flatMap(readableRule) },
    isStandIn: true,
  };
}
