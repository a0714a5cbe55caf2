import { Database } from '../../base/database.ts';
import type { Diagnostic, FieldPath } from '../../base/diagnostic.ts';
import { GlassmeshError } from '../../base/error.ts';
import { TARGETS } from '../../base/target.ts';
import { isObject } from '../../envoy/json.ts';
import { podsIn, wellFormedPod } from '../../lower/injection/templates.ts';
import { storeObject } from '../../mesh/store.ts';
import { idOf, type Kind } from '../../resources/kinds.ts';
import { Report } from '../../resources/report.ts';
import { readYaml } from '../../resources/yaml.ts';
import { type FileVersion, readVersion } from '../../sources/file-version.ts';
import { readAll } from '../../sources/files.ts';
import { withoutKustomizeInputs } from '../../sources/kustomize-inputs.ts';
import { listFiles } from '../../sources/list-files.ts';
import { locateField, locateInDocument } from '../../sources/locations.ts';
import type { PlacedDocument } from '../../sources/source-file.ts';
import { type Injector, injected } from '../../view/injection.ts';
import type { InputOptions } from '../options.ts';
import { printDiagnostics } from '../output/diagnostics.ts';
import { printJson, write } from '../output/output.ts';
import { toYaml } from '../output/yaml.ts';
import { type InjectorFlags, injectorOf } from './agent-options.ts';

interface KubeInjectOptions extends InjectorFlags, Pick<InputOptions, 'filename' | 'namespace'> {
  readonly output: string;
}

interface Result {
  readonly objects: readonly unknown[];
  /** A document that needs no change stays as it was written, with its comments. */
  readonly texts: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

const SETTINGS_KINDS: readonly Kind[] = ['ConfigMap', 'Namespace', 'ProxyConfig'];

function storeSettings(db: Database, versions: readonly FileVersion[]): Diagnostic[] {
  return versions.flatMap(({ objects }) =>
    objects.flatMap((placed) => {
      const { resource, refused, diagnostics } = placed.object;
      if (!resource || !SETTINGS_KINDS.includes(resource.kind)) return [];
      if (!refused) db.update(() => storeObject(db, resource.kind, idOf(resource), resource));
      return diagnostics.map((found) => ({ ...found, ...locateField(placed, found.path ?? []) }));
    }),
  );
}

function injectDocument(injector: Injector, place: PlacedDocument, defaultNamespace: string): Result {
  const { text } = place.document;
  const { value } = readYaml(text);
  const diagnostics: Diagnostic[] = [];
  let isChanged = false;
  for (const { owner, prefix, path, pod } of podsIn(value)) {
    const metadata = isObject(owner.metadata) ? owner.metadata : {};
    const [namespace, name] = [
      String(metadata.namespace ?? defaultNamespace),
      String(metadata.name ?? metadata.generateName ?? ''),
    ];
    const report = new Report({ object: `${owner.kind}/${namespace}/${name}` }).at(...path);
    const written = wellFormedPod(pod, report);
    const result = written && injected(injector, written, { namespace, name }, report);
    const placeOf = (field: FieldPath = []): object => locateInDocument(place, [...prefix, ...field]);
    diagnostics.push(...report.diagnostics.map((found) => ({ ...found, ...placeOf(found.path) })));
    if (result) Object.assign(pod, result);
    isChanged ||= result !== undefined;
  }
  const objects = [value ?? []].flat();
  const texts = isChanged || Array.isArray(value) ? objects.map(toYaml) : [text.endsWith('\n') ? text : `${text}\n`];
  return { objects, texts, diagnostics };
}

export async function run(_operands: string[], options: KubeInjectOptions): Promise<number> {
  const { filename, namespace = 'default', output } = options;
  if (!filename) throw new GlassmeshError('no-input', 'there is no input', { help: 'name a file or a folder with -f' });
  const contents = await readAll(listFiles(filename));
  const settings = { namespace, target: TARGETS.glassmesh };
  const files = new Map(contents.map((content) => [content.name, readVersion(content, settings)]));
  const versions = [...withoutKustomizeInputs(files).values()];
  const injector = { db: new Database(), ...injectorOf(options) };
  const aboutInput = [...versions.flatMap(({ diagnostics }) => diagnostics), ...storeSettings(injector.db, versions)];
  const results = versions
    .filter(({ kustomization }) => !kustomization)
    .flatMap(({ documents }) => documents.map((place) => injectDocument(injector, place, namespace)));
  const diagnostics = [...aboutInput, ...results.flatMap((result) => result.diagnostics)];
  printDiagnostics(diagnostics);
  // Half of the output, piped to kubectl, would run some pods outside the mesh.
  if (diagnostics.some(({ severity }) => severity === 'error')) return versions.some(({ broken }) => broken) ? 2 : 1;
  const items = results.flatMap(({ objects }) => objects);
  if (output === 'json') await printJson(items.length === 1 ? items[0] : { apiVersion: 'v1', kind: 'List', items });
  else await write(results.flatMap(({ texts }) => texts).join('---\n'));
  return 0;
}
