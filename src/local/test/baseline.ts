import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { compareText, groupBy, present, unique } from '../../base/collections.ts';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { GlassmeshError } from '../../base/error.ts';
import { isObject } from '../../envoy/json.ts';
import { redact } from '../../envoy/redact.ts';
import type { Comparable } from '../../inspect/diff/config-changes.ts';
import { type Configs, type Group, groupChanges } from '../../inspect/diff/groups.ts';
import { snapshotOf } from '../../inspect/diff/snapshot.ts';
import { findObject } from '../../inspect/find-object.ts';
import { parseJsonFile } from '../../resources/json-file.ts';
import { idOf } from '../../resources/kinds.ts';
import { readTextFile } from '../../sources/text-file.ts';
import { cannotWrite } from '../../sources/write-file.ts';
import { Model, replacing } from '../sandbox/model.ts';
import { nameOf, type Resource } from './find-fields.ts';
import type { Place } from './place.ts';
import type { ConfigSpec } from './spec.ts';

/** A resource stands once, however many proxies have it. Keys and tokens are left out. */
interface Baseline {
  readonly version: 1;
  readonly proxies: readonly string[];
  readonly resources: readonly { readonly type: string; readonly proxies: readonly string[]; readonly value: object }[];
}

function baselineOf(whole: Model, { proxy = '*', only, except = [] }: ConfigSpec, place: Place): Baseline {
  const ids = place.at('proxy').resolve(() => whole.proxiesNamed(proxy));
  const left = except.map((name, at) =>
    place.at('except', at).resolve(() => idOf(findObject(whole.db, name, whole.namespace))),
  );
  const { plain } = left.length ? new Model(replacing(whole.inputs, left), whole.namespace) : whole;
  const { configs } = snapshotOf(
    plain,
    plain.proxies().filter(({ id }) => ids.includes(id)),
  );
  const all = [...configs].flatMap(([id, config]) =>
    Object.entries(config).flatMap(([type, parts]: [string, readonly (readonly Resource[])[]]) =>
      only && !only.includes(type)
        ? []
        : parts.flat().map((value) => ({ id, type, name: `${type} ${nameOf(value)}`, value: redact(value) })),
    ),
  );
  const alike = groupBy(
    all.sort((a, b) => compareText(a.name, b.name)),
    ({ type, value }) => type + JSON.stringify(value),
  );
  const resources = [...alike.values()].map((same) => ({
    type: same[0].type,
    proxies: unique(same.map(({ id }) => id)),
    value: same[0].value,
  }));
  return { version: 1, proxies: [...configs.keys()], resources };
}

function configsIn({ proxies, resources }: Baseline): Configs {
  const configs = new Map(proxies.map((id): [string, Record<string, object[][]>] => [id, {}]));
  for (const { type, proxies: own, value } of resources) {
    for (const config of present(own.map((id) => configs.get(id)))) {
      config[type] ??= [[]];
      config[type][0]?.push(value);
    }
  }
  return configs as ReadonlyMap<string, unknown> as ReadonlyMap<string, Comparable>;
}

const isResource = (each: unknown): boolean =>
  isObject(each) &&
  Array.isArray(each.proxies) &&
  isObject(each.value) &&
  /^[a-z][A-Za-z]+[sp]$/.test(String(each.type));

const isBaseline = (json: unknown): json is Baseline =>
  isObject(json) &&
  json.version === 1 &&
  Array.isArray(json.proxies) &&
  Array.isArray(json.resources) &&
  json.resources.every(isResource);

function readBaseline(file: string): Baseline {
  const help = 'run `glassmesh test --update`, and commit the file';
  if (!existsSync(file)) throw new GlassmeshError('no-baseline', `there is no baseline ${file} yet`, { help });
  const baseline = parseJsonFile(readTextFile(file, 'bad-baseline'), {
    file,
    noun: 'the baseline',
    code: 'bad-baseline',
    help,
  });
  if (isBaseline(baseline)) return baseline;
  throw new GlassmeshError('bad-baseline', `${file} is not a baseline of version 1`, { help });
}

function writeBaseline(file: string, text: string): void {
  try {
    writeFileSync(`${file}.tmp`, text);
    renameSync(`${file}.tmp`, file);
  } catch (cause) {
    throw cannotWrite(file, cause);
  }
}

export function checkBaseline(
  model: Model,
  spec: ConfigSpec,
  place: Place,
  update: boolean,
): { failure?: Diagnostic; changes?: Group[]; note?: string } {
  const at = place.at('baseline');
  const file = place.beside(spec.baseline ?? '');
  const text = `${JSON.stringify(baselineOf(model, spec, place), null, 2)}\n`;
  if (update) {
    if (existsSync(file) && readFileSync(file, 'utf8') === text) return {};
    at.resolve(() => writeBaseline(file, text));
    return { note: `wrote ${file}` };
  }
  const changes = groupChanges(configsIn(at.resolve(() => readBaseline(file))), configsIn(JSON.parse(text)));
  if (!changes.length) return {};
  return {
    changes,
    failure: at.failure(`the config differs from ${file}`, { help: 'if that is meant, run `glassmesh test --update`' }),
  };
}
