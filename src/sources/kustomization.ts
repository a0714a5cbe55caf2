// What a kustomization says about the files around it. Nothing of it is applied.
import { basename, dirname, resolve } from 'node:path';
import { type Fields, isObject } from '../envoy/json.ts';
import { readYaml } from '../resources/yaml.ts';
import type { PlacedDocument } from './source-file.ts';

/** Its paths are absolute. */
export interface Kustomization {
  readonly place: PlacedDocument;
  /** Files and folders of whole objects. */
  readonly resources: readonly string[];
  /** Patches, and the other files that only tell Kustomize what to do. */
  readonly inputs: readonly string[];
  /** Those of the inputs that set up a transformer or a generator, and may name more inputs. */
  readonly plugins: readonly string[];
  /** The first of its fields that changes objects or adds some. */
  readonly transformation: string | undefined;
}

const NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export const hasKustomizationName = (name: string): boolean => NAMES.includes(basename(name));

const RESOURCES = ['resources', 'bases', 'components'];
const PLUGINS = ['transformers', 'generators', 'validators'];
const PATCHES = ['patches', 'patchesStrategicMerge', 'patchesJson6902', 'replacements'];
const GENERATORS = ['configMapGenerator', 'secretGenerator', 'helmCharts'];
const SCHEMAS = ['configurations', 'crds', 'openapi'];
/** `images` and `replicas` change nothing that the mesh reads. */
const EDITS = ['namespace', 'namePrefix', 'nameSuffix', 'labels', 'commonLabels', 'commonAnnotations', 'vars'];
const TRANSFORMATIONS = [...PATCHES, ...GENERATORS, ...EDITS, 'transformers', 'generators'];

/** Where an entry of a list, or a plugin's settings, may name files. */
const PATH_FIELDS = ['path', 'paths', 'files', 'envs', 'env', 'valuesFile', 'additionalValuesFiles'];

const itemsOf = (fields: Fields, names: readonly string[]): unknown[] => names.flatMap((name) => fields[name] ?? []);

function pathsIn(entries: readonly unknown[], folder: string): string[] {
  return entries
    .flatMap((entry) => (isObject(entry) ? itemsOf(entry, PATH_FIELDS) : [entry]))
    .filter((path) => typeof path === 'string')
    .map((path) => resolve(folder, path));
}

/** A generator's file may be written as `KEY=PATH`. */
function generatorFiles(fields: Fields): unknown[] {
  return itemsOf(fields, GENERATORS)
    .filter(isObject)
    .flatMap((generator) => itemsOf(generator, PATH_FIELDS))
    .map((path) => String(path).replace(/^[^=]*=/, ''));
}

/** Nothing for a file that only has the name, as those of Flux's own kind do. */
export function readKustomization(documents: readonly PlacedDocument[]): Kustomization | undefined {
  for (const place of documents) {
    const { value: fields } = readYaml(place.document.text);
    if (!isObject(fields)) continue;
    if (fields.apiVersion && !String(fields.apiVersion).startsWith('kustomize.config.k8s.io/')) continue;
    const folder = dirname(place.file);
    const inputs = [...itemsOf(fields, [...PATCHES, ...PLUGINS, ...SCHEMAS]), ...generatorFiles(fields)];
    return {
      place,
      resources: pathsIn(itemsOf(fields, RESOURCES), folder),
      inputs: pathsIn(inputs, folder),
      plugins: pathsIn(itemsOf(fields, PLUGINS), folder),
      transformation: TRANSFORMATIONS.find((name) => itemsOf(fields, [name]).length),
    };
  }
  return undefined;
}

/** The files that a plugin's settings name, such as a PatchTransformer's patch. */
export function inputsOfPlugin({ place }: Kustomization, settings: readonly PlacedDocument[]): string[] {
  const entries = settings.map(({ document }) => readYaml(document.text).value).filter(isObject);
  return pathsIn(entries, dirname(place.file));
}
