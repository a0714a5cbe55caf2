import type { Diagnostic, ObjectId } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import type { Origin, PlacedOrigin } from '../base/origin.ts';
import { TARGETS, type TargetName } from '../base/target.ts';
import { ImpliedCluster, isLowered } from '../lower/cluster.ts';
import { type Change, idOf, type Resource } from '../resources/kinds.ts';
import { LIMITS } from '../resources/limits.ts';
import type { DocumentObject } from '../resources/read-document.ts';
import type { ReadOptions } from '../resources/read-object.ts';
import { asUpdateOf } from './as-update.ts';
import { Definitions, NAME } from './definitions.ts';
import { type FileContent, type FileVersion, NOTHING, readVersion } from './file-version.ts';
import { withoutKustomizeInputs } from './kustomize-inputs.ts';
import { isWritten, locateField } from './locations.ts';
import { tooMany } from './size-limits.ts';
import type { PlacedDocument } from './source-file.ts';

export interface InputOptions {
  /** For objects that name none. */
  readonly namespace?: string;
  readonly target: TargetName;
  /** If false, input that has Pods implies no others. */
  readonly implyProxies?: boolean;
}

export interface Inputs {
  /** Those of the first load. */
  readonly changes: readonly Change[];
  /** All that is wrong with the input now, and what it implies, with locations. */
  diagnostics(): Diagnostic[];
  /** Whether some file cannot be read at all. */
  broken(): boolean;
  /** Adds the file, line and column of the field that a diagnostic names, or of the nearest one around it. */
  locate(diagnostic: Diagnostic): Diagnostic;
  place(origin: Origin): PlacedOrigin;
  /** The document that has this line, as it was last read. A cluster has none. */
  documentAt?(file: string, line: number): PlacedDocument | undefined;
  /** Grows whenever a file is read again, even if only its lines moved. */
  edition?(): number;
}

export interface Applied {
  /** The user's own objects that changed. */
  readonly edited: readonly ObjectId[];
  readonly changes: readonly Change[];
}

/** As in a cluster, a refused version leaves the accepted one in force. */
interface Standing {
  readonly accepted?: Resource;
  readonly refused?: DocumentObject;
}

/** The objects of some files, as they stand after each file has been applied in order. It does no I/O. */
export class InputSet {
  readonly #options: ReadOptions;
  readonly #cluster: ImpliedCluster;
  /** Each as it would be by itself. */
  readonly #given = new Map<string, FileVersion>();
  readonly #files = new Map<string, FileVersion>();
  readonly #definitions = new Definitions();
  readonly #standings = new Map<ObjectId, Standing>();
  #existing: ReadonlyMap<ObjectId, Resource> = new Map();
  #edition = 0;

  constructor({ namespace = 'default', target, implyProxies = true }: InputOptions) {
    this.#options = { namespace, target: TARGETS[target] };
    this.#cluster = new ImpliedCluster(implyProxies);
  }

  /** What each file stands for, beside the others. */
  get files(): ReadonlyMap<string, FileVersion> {
    return this.#files;
  }

  /** Before any file: the objects of a cluster to which the files are applied. Returns what they would imply. */
  startFrom(resources: readonly Resource[]): Change[] {
    this.#existing = new Map(resources.map((resource) => [idOf(resource), resource]));
    for (const [id, accepted] of this.#existing) this.#standings.set(id, { accepted });
    return this.#cluster.apply(this.#existing);
  }

  /** What a file would mean. Nothing changes until that is given to `apply`. */
  read(content: FileContent): FileVersion {
    return readVersion(content, this.#options, this.#given.get(content.name));
  }

  /** What a file means by itself. Those of its documents that are among `known` are not parsed again. */
  readFirst(content: FileContent, known: readonly PlacedDocument[]): FileVersion {
    return readVersion(content, this.#options, { ...NOTHING, documents: known });
  }

  /** Takes new versions of files, or their removal. `order` names all the files. */
  apply(versions: ReadonlyMap<string, FileVersion | undefined>, order: readonly string[]): Applied {
    this.#edition++;
    this.#definitions.setOrder(order);
    const touched = new Set<ObjectId>();
    for (const [name, version] of versions) {
      if (version) this.#given.set(name, version);
      else {
        this.#given.delete(name);
        this.#replace(name, undefined, touched);
      }
    }
    for (const [name, version] of withoutKustomizeInputs(this.#given))
      if (version !== this.#files.get(name)) this.#replace(name, this.#withinLimit(name, version), touched);

    const edits = new Map<ObjectId, Resource | undefined>();
    const verdicts: Change[] = [];
    const edited: ObjectId[] = [];
    for (const id of touched) {
      const before = this.#standings.get(id) ?? {};
      const after = this.#settle(id, before);
      const isEdit = !equal(before.accepted, after.accepted);
      if (!isEdit && before.refused === after.refused) continue;
      edited.push(id);
      if (isEdit) edits.set(id, after.accepted);
      if (after.refused || (before.refused && !isEdit)) verdicts.push(...verdictOn(id, before, after));
    }
    return { edited, changes: [...this.#cluster.apply(edits), ...verdicts] };
  }

  view(changes: readonly Change[]): Inputs {
    return {
      changes,
      diagnostics: () => this.#diagnostics(),
      broken: () => [...this.#files.values()].some(({ broken }) => broken),
      locate: (diagnostic) => this.#locate(diagnostic),
      place: (origin) => this.#place(origin),
      documentAt: (file, line) => this.#files.get(file)?.documents.findLast((each) => each.line <= line),
      edition: () => this.#edition,
    };
  }

  #withinLimit(name: string, version: FileVersion): FileVersion {
    const before = this.#files.get(name);
    const growth = version.objects.length - (before?.objects.length ?? 0);
    if (this.#definitions.size + growth <= LIMITS.objects) return version;
    const refused = readVersion({ name, failure: tooMany(name) }, this.#options, before);
    this.#given.set(name, refused);
    return refused;
  }

  #replace(name: string, version: FileVersion | undefined, touched: Set<ObjectId>): void {
    const before = this.#files.get(name)?.objects ?? [];
    if (version) this.#files.set(name, version);
    else this.#files.delete(name);
    if (before === version?.objects) return;
    for (const id of this.#definitions.replace(name, before, version?.objects ?? [])) touched.add(id);
  }

  #settle(id: ObjectId, before: Standing): Standing {
    const definitions = this.#definitions.of(id);
    const last = definitions.at(-1)?.object;
    if (!last) {
      this.#standings.delete(id);
      return {};
    }
    const written = definitions.findLast(({ object }) => !object.refused)?.object.resource;
    const accepted = written ? asUpdateOf(this.#existing.get(id), written) : before.accepted;
    const standing = { accepted, refused: last.refused ? last : undefined };
    this.#standings.set(id, standing);
    return standing;
  }

  #diagnostics(): Diagnostic[] {
    const found: Diagnostic[] = this.#files.size ? [] : [NO_FILES];
    const names = [...this.#files.keys()].sort((a, b) => this.#definitions.rankOf(a) - this.#definitions.rankOf(b));
    for (const { diagnostics, objects } of names.flatMap((name) => this.#files.get(name) ?? [])) {
      found.push(...diagnostics);
      for (const placed of objects) {
        for (const diagnostic of placed.object.diagnostics)
          found.push({ ...diagnostic, ...locateField(placed, diagnostic.path ?? [], diagnostic.within) });
        const duplicate = this.#definitions.checkRepeat(placed);
        if (duplicate) found.push(duplicate);
      }
    }
    return [...found, ...this.#cluster.diagnostics().map((diagnostic) => this.#locate(diagnostic))];
  }

  #place(origin: Origin): PlacedOrigin {
    const own = { ...origin, ...this.#cluster.sourceOf(origin.object, origin.path) };
    const placed = this.#definitions.of(own.object).at(-1);
    if (!placed) return { ...own, implied: true };
    const { file, line, column, source } = locateField(placed, own.path.length ? own.path : NAME);
    return { ...own, file, line, column, source, implied: isWritten(placed, own.path) ? undefined : true };
  }

  #locate(diagnostic: Diagnostic): Diagnostic {
    if (!diagnostic.object || diagnostic.file) return diagnostic;
    const { object, path } = this.#cluster.sourceOf(diagnostic.object, diagnostic.path ?? []);
    const placed = this.#definitions.of(object).at(-1);
    return placed ? { ...diagnostic, ...locateField(placed, path.length ? path : NAME) } : diagnostic;
  }
}

const NO_FILES: Diagnostic = {
  code: 'no-input',
  severity: 'warning',
  message: 'there is no file to read',
  note: 'a folder gives its *.yaml, *.yml and *.json files, except hidden ones',
};

/** Tells the compiler of a refusal, or of its end. It has no use for one of a kind that is lowered. */
function verdictOn(id: ObjectId, before: Standing, { accepted, refused }: Standing): Change[] {
  const partial = (refused ?? before.refused)?.resource;
  if (!partial || isLowered(partial)) return [];
  const { kind } = partial;
  if (!refused) return [accepted ? { type: 'put', id, kind, resource: accepted } : { type: 'delete', id, kind }];
  const errors = refused.diagnostics.filter(({ severity }) => severity === 'error');
  return [{ type: 'refuse', id, kind, refusal: { partial, errors } }];
}
