import { GlassmeshError } from '../base/error.ts';
import { listValues } from '../patch/miss.ts';
import { idOf } from '../resources/kinds.ts';
import { nearest } from '../resources/nearest.ts';
import type { EnvoyFilter } from '../view/patch.ts';

const KIND = /^envoyfilters?(\.networking\.istio\.io)?\//i;

/** The EnvoyFilter that people mean by `EnvoyFilter/NAMESPACE/NAME`, `NAMESPACE/NAME`, `NAME.NAMESPACE` or `NAME`. */
export function findFilter(filters: readonly EnvoyFilter[], text: string, inNamespace?: string): EnvoyFilter {
  const wanted = text.replace(KIND, '');
  const found = filters.filter(
    ({ metadata: { name, namespace } }) =>
      wanted === `${namespace}/${name}` ||
      wanted === `${name}.${namespace}` ||
      (wanted === name && namespace === (inNamespace ?? namespace)),
  );
  const [first] = found;
  if (first && found.length === 1) return first;
  if (first) {
    throw new GlassmeshError('ambiguous-object', `"${text}" could be any of ${listValues(found.map(idOf))}`, {
      help: 'name one in full, or add -n',
    });
  }
  const name = nearest(
    wanted.slice(wanted.lastIndexOf('/') + 1),
    filters.map(({ metadata }) => metadata.name),
  );
  const similar = filters.filter(({ metadata }) => metadata.name === name).map(idOf);
  const known = filters.length ? `explain takes one of ${listValues(filters.map(idOf))}` : 'the input has none';
  throw new GlassmeshError('unknown-object', `there is no EnvoyFilter "${text}"`, {
    help: similar.length ? `did you mean ${listValues(similar)}?` : known,
  });
}
