import { dump } from 'js-yaml';
import type { Database } from '../../base/database.ts';
import type { FieldPath } from '../../base/diagnostic.ts';
import { GlassmeshError } from '../../base/error.ts';
import { EARLIER } from '../../base/origin.ts';
import { writtenObjects } from '../../inspect/find-object.ts';
import type { Question } from '../../inspect/inspection.ts';
import { withHiddenValues } from '../../inspect/source/hidden-values.ts';
import { shownText } from '../../inspect/source/shown-text.ts';
import { EARLY_ROUTING_VERSIONS } from '../../resources/early/routing.ts';
import { idOf, type Kind, SPEC_TYPES } from '../../resources/kinds.ts';
import { LIMITS } from '../../resources/limits.ts';
import { positionsIn } from '../../resources/position.ts';
import type { Inputs } from '../../sources/files.ts';
import { mayHoldKeys } from '../../sources/locations.ts';

export type Sources = Pick<Inputs, 'place' | 'documentAt'>;

/** The document around one line. */
export interface SourceView {
  /** None for an object of a cluster, which is shown as YAML. */
  readonly file?: string;
  readonly line: number;
  readonly firstLine: number;
  readonly lines: readonly string[];
}

const LINES_AROUND = 300;
const LONGEST_LINE = 2000;
const SHOWN_KINDS = [
  'Pod',
  'Service',
  'EndpointSlice',
  'ConfigMap',
  'Ingress',
  ...Object.keys({ ...SPEC_TYPES, ...EARLY_ROUTING_VERSIONS }),
];

const notShown = (why: string): GlassmeshError => new GlassmeshError('no-source', why);

function around(text: string, start: number, line: number): SourceView {
  const skipped = Math.max(0, line - start - LINES_AROUND);
  const lines = text.trimEnd().split(/\r?\n/);
  const shown = lines.slice(skipped, line - start + LINES_AROUND).map((each) => each.slice(0, LONGEST_LINE));
  return { line, firstLine: start + skipped, lines: shown };
}

/** It never reads a file: only a document that is already among the input can be shown. */
function inFile({ documentAt }: Sources, file: string, line: number): SourceView {
  const found = documentAt?.(file, line);
  if (!found || line > found.line + found.document.lines) throw notShown(`the input has no line ${line} of ${file}`);
  const { text, objects } = found.document;
  if (mayHoldKeys(text)) throw notShown('this document may hold a key, so it is not shown');
  if (text.length > LIMITS.documentLength) throw notShown('this document is too large to show');
  const prefixes = objects.map(({ prefix }) => prefix);
  const shown = prefixes.length ? shownText(text, prefixes) : undefined;
  if (shown === undefined) throw notShown('this document was not read as an object of the mesh, so it is not shown');
  return { file, ...around(shown, found.line, line) };
}

function asStored(db: Database, object: string, path: FieldPath): SourceView {
  if (object.endsWith(EARLIER)) throw notShown('this comes from an earlier version, which the input no longer has');
  const kind = SHOWN_KINDS.find((each) => object.startsWith(`${each}/`));
  const resource = kind && writtenObjects(db, kind as Kind).find((each) => idOf(each) === object);
  if (!resource) throw notShown(`${object} cannot be shown`);
  const { apiVersion, metadata, ...rest } = resource;
  const manifest = withHiddenValues({ apiVersion, ...{ kind }, metadata, ...rest });
  const text = dump(manifest, { noRefs: true, skipInvalid: true, lineWidth: -1 });
  return around(text, 1, 1 + positionsIn(text)(path).line);
}

/** `file` and `line`, or else `object` and a `path` with one step on each line. */
export function sourceView(db: Database, sources: Sources, { file, line, object = '', path }: Question): SourceView {
  if (file !== undefined) return inFile(sources, file, Number(line) || 1);
  const steps = path?.split('\n').map((step) => (/^\d+$/.test(step) ? Number(step) : step)) ?? [];
  const placed = sources.place({ object, path: steps });
  return placed.file ? inFile(sources, placed.file, placed.line ?? 1) : asStored(db, object, steps);
}
