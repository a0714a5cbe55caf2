// Edits one input field at a time, and compiles the result with origins recorded.
import { readdirSync, readFileSync } from 'node:fs';
import { load, loadAll } from 'js-yaml';
import { equal } from '../../src/base/equal.ts';
import { Compiler } from '../../src/compile/compiler.ts';
import { istioSchema } from '../../src/resources/istio.ts';
import { objectId, SPEC_TYPES } from '../../src/resources/kinds.ts';
import { InputSet } from '../../src/sources/input-set.ts';

const FOLDER = new URL('../unit/fields/', import.meta.url);
const MESH_CONFIG = 'istio.mesh.v1alpha1.MeshConfig';

const idOf = ({ kind, metadata }) => objectId(kind, metadata.namespace, metadata.name);
const withMesh = (object, convert) =>
  object.data?.mesh ? { ...object, data: { mesh: convert(object.data.mesh) } } : object;
const textOf = (object) => JSON.stringify(withMesh(object, JSON.stringify));
const read = (name) => loadAll(readFileSync(new URL(name, FOLDER), 'utf8')).map((object) => withMesh(object, load));

const MESH = read('mesh.yaml');

/**
 * Each object of the fixtures, with the others that it is compiled beside. It takes the place of one with its name.
 * One with the label `target: glassmesh` goes through the stand-ins too.
 */
export const SUBJECTS = readdirSync(FOLDER)
  .flatMap(read)
  .map((object) => ({
    object,
    id: idOf(object),
    target: object.metadata.labels?.target ?? 'istio',
    others: MESH.filter((other) => idOf(other) !== idOf(object)),
  }));

/** A function that compiles the mesh with a version of the subject. What the versions share is compiled once. */
export function compilerFor({ others, target }) {
  const set = new InputSet({ target });
  const compiler = new Compiler({ target, mode: 'recording' });
  const write = (name, text) =>
    compiler.apply(set.apply(new Map([[name, set.read({ name, text })]]), ['others', 'subject']).changes);
  const configsNow = () =>
    compiler.proxies().map((proxy) => {
      const types = Object.entries(compiler.compile(proxy).config).map(([type, parts]) => [type, parts.flat()]);
      return [proxy.id, Object.fromEntries(types)];
    });
  write('others', others.map(textOf).join('\n---\n'));
  compiler.db.watch(configsNow, () => {});
  const { diagnostics, place } = set.view([]);
  return (object) => {
    write('subject', textOf(object));
    const compiled = compiler.proxies().map((proxy) => compiler.compile(proxy));
    const withheld = compiled.flatMap((each) => each.withheld);
    const removals = compiled
      .flatMap((each) => each.outcomes())
      .filter(({ reason }) => reason.startsWith('removed'))
      .map(({ object, patch }) => ({ object, path: ['spec', 'configPatches', patch] }));
    return { diagnostics: diagnostics(), withheld, removals, configs: Object.fromEntries(configsNow()), place };
  };
}

/** Each scalar in `value`, with its path and the schema fields that lead to it, as `Type.field`. */
function* leavesIn(value, type, path, fields) {
  if (typeof value !== 'object') return yield { path, fields, type, value };
  const message = Array.isArray(value) || !type?.startsWith('istio.') ? undefined : istioSchema.message(type);
  for (const [key, item] of Object.entries(value)) {
    const field = message?.byName.get(key);
    const here = [...path, Array.isArray(value) ? Number(key) : key];
    const known = field ? [...fields, `${type}.${key}`] : fields;
    if (!field?.mapKey) yield* leavesIn(item, field?.type ?? type, here, known);
    else for (const [name, entry] of Object.entries(item)) yield* leavesIn(entry, field.type, [...here, name], known);
  }
}

export function leavesOf({ kind, metadata, spec = {}, data, status }) {
  if (data) return [...leavesIn(data.mesh, MESH_CONFIG, ['data', 'mesh'], [])];
  return [
    ...leavesIn(spec, SPEC_TYPES[kind], ['spec'], []),
    ...leavesIn(metadata.annotations ?? {}, undefined, ['metadata', 'annotations'], []),
    ...(status ? leavesIn({ labels: metadata.labels }, undefined, ['metadata'], []) : []),
    ...(status ? leavesIn({ podIP: status.podIP }, undefined, ['status'], []) : []),
  ];
}

function otherValues({ value, type }) {
  if (typeof value === 'boolean') return [!value];
  if (typeof value === 'number') return [value + 1, value + 2];
  if (type?.startsWith('istio.')) {
    // An enum's first value is as good as none, so it comes last.
    const [unset, ...names] = istioSchema.enum(type).numbers.keys();
    return [...names, unset].filter((name) => name !== value);
  }
  if (/^(HTTPS?|TCP|TLS)$/.test(value)) return ['HTTP', 'TCP', 'TLS'].filter((other) => other !== value);
  const renumbered = value.replace(/\d+/, (digits) => Number(digits) + 1);
  return [renumbered, `x${value}`, `${value}x`, `${value}/x`].filter((other) => other !== value);
}

/** Ways to edit a field within its parent: another value, another key of a map, and last, removal. */
function editsOf(leaf) {
  const key = leaf.path.at(-1);
  const remove = (parent) => (Array.isArray(parent) ? parent.splice(key, 1) : delete parent[key]);
  const rename = (parent) => remove(parent) && Object.assign(parent, { [`x${key}`]: leaf.value });
  const replacements = otherValues(leaf).map((value) => (parent) => Object.assign(parent, { [key]: value }));
  return [...replacements, ...(typeof key === 'string' ? [rename] : []), remove];
}

/** The compiled mesh after the first edit of a field that is valid and has an effect. */
export function afterEditing(compile, object, leaf, before) {
  for (const edit of editsOf(leaf)) {
    const edited = structuredClone(object);
    edit(leaf.path.slice(0, -1).reduce((node, step) => node[step], edited));
    const after = compile(edited);
    const isValid = !after.withheld.length && after.diagnostics.every(({ severity }) => severity !== 'error');
    if (isValid && !equal(after.configs, before.configs)) return after;
  }
  return undefined;
}
