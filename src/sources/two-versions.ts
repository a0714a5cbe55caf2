// Two versions of the input, which mostly hold the same documents. Each of those is parsed once.

import { basename, dirname } from 'node:path';
import { compareText, groupBy, unique } from '../base/collections.ts';
import type { ObjectId } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import type { Compiler } from '../compile/compiler.ts';
import type { Side } from '../inspect/diff/across-change.ts';
import type { Change } from '../resources/kinds.ts';
import type { FileContent, FileVersion } from './file-version.ts';
import { type InputOptions, InputSet, type Inputs } from './input-set.ts';
import { locateField } from './locations.ts';
import type { PlacedDocument, PlacedObject } from './source-file.ts';

/** One of the user's own objects that differs. */
export interface ObjectChange {
  readonly object: ObjectId;
  readonly action: 'added' | 'removed' | 'changed';
  readonly apiVersion: string;
  /** Where it is, or was if it was removed. */
  readonly file: string;
  readonly line: number;
  /** The Helm template that made it. */
  readonly source?: string;
}

export interface TwoVersions {
  readonly before: Inputs;
  readonly after: Inputs;
  readonly objects: readonly ObjectChange[];
}

/** With more, looking for each renamed file's documents among all others would cost more than parsing them. */
const MANY_FILES = 100;

type Files = ReadonlyMap<string, FileVersion>;

function lastDefinitions(files: Files): Map<ObjectId, PlacedObject> {
  const placed = [...files.values()].flatMap(({ objects }) => objects);
  return new Map(placed.flatMap((each) => (each.object.id && each.object.resource ? [[each.object.id, each]] : [])));
}

function objectChanges(before: Files, after: Files): ObjectChange[] {
  const [olds, news] = [lastDefinitions(before), lastDefinitions(after)];
  return unique([...olds.keys(), ...news.keys()])
    .sort(compareText)
    .flatMap((object) => {
      const [old, now] = [olds.get(object), news.get(object)];
      if (equal(old?.object.resource, now?.object.resource) && old?.object.refused === now?.object.refused) return [];
      const placed = (now ?? old) as PlacedObject;
      const { file, line, source } = locateField(placed, ['metadata', 'name']);
      const action = old && now ? 'changed' : old ? 'removed' : 'added';
      return [{ object, action, apiVersion: placed.object.resource?.apiVersion ?? '', file, line, source }];
    });
}

/** Each version means what it would mean alone. */
export function loadTwo(
  before: readonly FileContent[],
  after: readonly FileContent[],
  options: InputOptions,
): TwoVersions {
  const load = (
    contents: readonly FileContent[],
    known: (name: string) => readonly PlacedDocument[],
  ): [Inputs, Files] => {
    const set = new InputSet(options);
    const files = new Map(contents.map((content) => [content.name, set.readFirst(content, known(content.name))]));
    return [set.view(set.apply(files, [...files.keys()]).changes), set.files];
  };
  const [later, laterFiles] = load(after, () => []);
  const documents = [...laterFiles.values()].flatMap((file) => file.documents);
  const tail = (name: string): string => `${basename(dirname(name))}/${basename(name)}`;
  const byTail = groupBy(documents, ({ file }) => tail(file));
  const byName = groupBy(documents, ({ file }) => basename(file));
  const [earlier, earlierFiles] = load(
    before,
    (name) => byTail.get(tail(name)) ?? byName.get(basename(name)) ?? (before.length < MANY_FILES ? documents : []),
  );
  return { before: earlier, after: later, objects: objectChanges(earlierFiles, laterFiles) };
}

/** What takes a compiler from one first load to another. Each object is deleted first, so that no earlier version stands in. */
export function changesBetween(from: Inputs, to: Inputs): Change[] {
  const [olds, news] = [groupBy(from.changes, ({ id }) => id), groupBy(to.changes, ({ id }) => id)];
  const differing = unique([...olds.keys(), ...news.keys()]).filter((id) => !equal(olds.get(id), news.get(id)));
  return differing.flatMap((id): Change[] => {
    const kind = olds.get(id)?.[0].kind;
    return [...(kind ? [{ type: 'delete', id, kind } as const] : []), ...(news.get(id) ?? [])];
  });
}

/** A way to put a new compiler on either version, and from then on to move it by what differs. */
export function switcher(compiler: Compiler, versions: TwoVersions): (side: Side) => void {
  let current: Side | undefined;
  const moves: Partial<Record<Side, Change[]>> = {};
  return (side) => {
    if (!current) compiler.apply(versions[side].changes);
    else if (current !== side) {
      moves[side] ??= changesBetween(versions[current], versions[side]);
      compiler.apply(moves[side]);
    }
    current = side;
  };
}
