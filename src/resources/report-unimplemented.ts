// Finds in an object what `not-implemented.ts` lists.

import { byIdentity } from '../base/cached.ts';
import { isObject } from '../envoy/json.ts';
import type { Resource } from './kinds.ts';
import type { PodSpec } from './kubernetes.ts';
import {
  FIELDS,
  type Fields,
  KINDS,
  METADATA_KEYS,
  PROXY_SETTINGS,
  PROXY_SWITCHES,
  SETTINGS,
} from './not-implemented.ts';
import { isWorkload, proxyContainer } from './pod.ts';
import type { Report } from './report.ts';

const code = 'not-implemented';
const KIND_NOTES = new Map(Object.entries(KINDS));

/** Returns whether the kind is one of those. */
export function reportUnimplementedKind(group: string, kind: string, report: Report): boolean {
  const note = KIND_NOTES.get(`${group}/${kind}`) ?? KIND_NOTES.get(group);
  if (note) report.at('kind').warn(`${kind} of ${group} is not implemented`, { code, note });
  return note !== undefined;
}

/** Istio 0.1 had a `type` in place of `apiVersion` and `kind`. */
export function reportEarliestFormat(type: unknown, report: Report): void {
  if (type === 'ingress-rule') report.at('type').warn(`${type} is not implemented`, { code, note: 'use an Ingress' });
}

export function reportUnimplementedSettings(settings: object, report: Report): void {
  reportFields(settings, SETTINGS, report);
}

export function reportUnimplementedProxySettings(settings: object, report: Report): void {
  reportFields(settings, PROXY_SETTINGS, report);
}

/** An entry is a path, such as `a[].b`, and may end in `=VALUE` if only that value is not implemented. */
const parseEntries = byIdentity((fields: Fields) =>
  Object.entries(fields).map(([entry, note]) => {
    const [path = '', only] = entry.split('=');
    return { steps: path.replaceAll('[]', '.[]').split('.'), only, note };
  }),
);

function reportFields(root: object, fields: Fields | undefined, report: Report): void {
  for (const { steps, only, note } of fields ? parseEntries(fields) : []) {
    visit(root, steps, 0, report, (value, at) => {
      if (only === undefined || only === String(value))
        at.warn(`${only ? `${only} ` : ''}is not implemented`, { code, note });
    });
  }
}

export function reportUnimplementedFields(resource: Resource, report: Report): void {
  reportFields(resource, FIELDS[resource.kind], report);
  reportKeys(resource.metadata, report.at('metadata'));
  if (resource.kind === 'Pod') reportVariables(resource.spec, report.at('spec'));
  if (isWorkload(resource)) {
    reportKeys(resource.spec.template.metadata ?? {}, report.at('spec', 'template', 'metadata'));
    reportVariables(resource.spec.template.spec, report.at('spec', 'template', 'spec'));
  }
}

function reportVariables(spec: PodSpec, report: Report): void {
  const proxy = proxyContainer({ spec });
  if (!proxy?.env) return;
  const list = spec.containers.includes(proxy) ? 'containers' : 'initContainers';
  report.at(list, spec[list]?.indexOf(proxy) ?? 0).each('env', proxy.env, ({ name, value }, at) => {
    if (value === 'true' && Object.hasOwn(PROXY_SWITCHES, name))
      at.warn(`${name} is not implemented`, { code, note: PROXY_SWITCHES[name] });
  });
}

function reportKeys(metadata: Pick<Resource['metadata'], 'labels' | 'annotations'>, report: Report): void {
  for (const part of ['labels', 'annotations'] as const) {
    for (const key in metadata[part]) {
      if (Object.hasOwn(METADATA_KEYS, key))
        report.at(part, key).warn('is not implemented', { code, note: METADATA_KEYS[key] });
    }
  }
}

function visit(
  value: unknown,
  steps: readonly string[],
  depth: number,
  report: Report,
  found: (value: unknown, at: Report) => void,
): void {
  const step = steps[depth];
  if (step === undefined) found(value, report);
  else if (Array.isArray(value)) value.forEach((item, at) => void visit(item, steps, depth + 1, report.at(at), found));
  else if (isObject(value) && value[step] !== undefined) visit(value[step], steps, depth + 1, report.at(step), found);
}
