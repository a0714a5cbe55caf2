// A patch looks like an object, and only the kustomization that names it tells that it is none.
import { dirname, resolve } from 'node:path';
import type { Diagnostic } from '../base/diagnostic.ts';
import { type FileVersion, NOTHING } from './file-version.ts';
import { inputsOfPlugin, type Kustomization } from './kustomization.ts';
import { locateInDocument } from './locations.ts';

type Files = ReadonlyMap<string, FileVersion>;

/** The same files, with nothing in those that are only Kustomize's inputs, and one warning if it has more to do. */
export function withoutKustomizeInputs(files: Files): Files {
  const kustomizations = [...files.values()].flatMap(({ kustomization }) => kustomization ?? []);
  if (!kustomizations.length) return files;
  const inputs = inputsOf(kustomizations, files);
  const result = new Map(files);
  for (const name of files.keys()) if (inputs.has(resolve(name))) result.set(name, NOTHING);

  const warning = firstUnapplied(kustomizations, files);
  const warned = warning && files.get(warning.file);
  if (warned) result.set(warning.file, { ...warned, diagnostics: [...warned.diagnostics, warning] });
  return result;
}

function inputsOf(kustomizations: readonly Kustomization[], files: Files): Set<string> {
  const byPath = new Map([...files].map(([name, version]) => [resolve(name), version]));
  const inputs = new Set(
    kustomizations.flatMap((each) => [
      ...each.inputs,
      ...each.plugins.flatMap((path) => inputsOfPlugin(each, byPath.get(path)?.documents ?? [])),
    ]),
  );
  for (const { resources } of kustomizations) for (const path of resources) inputs.delete(path);
  return inputs;
}

function firstUnapplied(
  kustomizations: readonly Kustomization[],
  files: Files,
): (Diagnostic & { readonly file: string }) | undefined {
  const read = new Set([...files.keys()].flatMap((name) => [resolve(name), resolve(dirname(name))]));
  for (const { place, transformation, resources } of kustomizations) {
    if (!transformation && resources.every((path) => read.has(path))) continue;
    return {
      code: 'unrendered-template',
      severity: 'warning',
      message: transformation
        ? "Kustomize's patches and transformers are not applied, so the objects count as they are written"
        : 'this kustomization names resources that are not in the input, and they are not read',
      help: 'render it first: kustomize build FOLDER | glassmesh COMMAND -f -',
      ...locateInDocument(place, [transformation ?? 'resources']),
    };
  }
  return undefined;
}
