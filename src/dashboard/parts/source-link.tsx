import type { VNode } from 'preact';
import { type FieldPath, formatPlace, type Location, type ObjectId } from '../../base/diagnostic.ts';
import { linkWith, type Params } from '../route.ts';

export interface Place extends Partial<Location> {
  readonly object?: ObjectId;
  readonly path?: FieldPath;
}

export const NO_SOURCE: Params = { file: undefined, line: undefined, object: undefined, path: undefined };

/** An object of a cluster has no file, so it goes by its field. */
export const sourceParams = ({ file, line, object, path }: Place): Params =>
  file ? { ...NO_SOURCE, file, line: `${line ?? 1}` } : { ...NO_SOURCE, object, path: path?.join('\n') };

export const placeText = ({ file, line, object = '' }: Place): string =>
  file ? formatPlace({ file: file.slice(file.lastIndexOf('/') + 1), line }) : object;

export function SourceLink({ place }: { readonly place: Place }): VNode | null {
  if (!place.file && !place.object) return null;
  return (
    <a class="source-link" href={linkWith(sourceParams(place))} title={formatPlace(place) || place.object}>
      {placeText(place)}
    </a>
  );
}
