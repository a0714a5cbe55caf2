// The files of Mixer 0.1, which were stored under a subject, as objects that name it.
import { present } from '../../base/collections.ts';
import { GlassmeshError } from '../../base/error.ts';
import { checkExpression } from '../../resources/mixer/check.ts';
import { MIXER_VERSION } from '../../resources/mixer/kinds.ts';
import { readFields } from '../../resources/mixer/read.ts';
import type { Report } from '../../resources/report.ts';
import { asName, convertAspect } from './aspects.ts';
import { FIRST_FILE, type FirstFile, type FirstRule, IMPLEMENTATIONS } from './first-shapes.ts';

export interface Subject {
  readonly namespace: string;
  /** What the objects' names can start with. */
  readonly name: string;
  readonly match?: string;
}

/** A scope only said who might edit the rules, so it has no part in the result. */
export function subjectOf(scope: string, subject: string, rootNamespace: string): Subject {
  const [, service, namespace] = /^(?:([a-z\d-]+)\.)?([a-z\d-]+)\.svc(?:\.[a-z\d-]+)+$/.exec(subject) ?? [];
  if (subject !== 'global' && !namespace) {
    const help = 'write SERVICE.NAMESPACE.svc.cluster.local, NAMESPACE.svc.cluster.local or global';
    throw new GlassmeshError('bad-subject', `the subject "${subject}" is not a full name`, { help });
  }
  if (![subject, namespace, 'global'].includes(scope) && !subject.endsWith(`.${scope}`))
    throw new GlassmeshError('bad-subject', `the scope "${scope}" does not hold ${subject}`, {
      help: 'use the scope global',
    });
  return {
    namespace: namespace ?? rootNamespace,
    name: service ?? namespace ?? 'global',
    match: service && `destination.service.host == "${subject}"`,
  };
}

export function readFirstFile(value: unknown, report: Report): FirstFile {
  const file: FirstFile = readFields(FIRST_FILE, value, report);
  const adapters = file.adapters?.map((adapter, at) => {
    const known = Object.hasOwn(IMPLEMENTATIONS, adapter.impl) ? IMPLEMENTATIONS[adapter.impl] : undefined;
    if (known)
      return { ...adapter, params: readFields(known.params, adapter.params, report.at('adapters', at, 'params')) };
    report.at('adapters', at, 'impl').warn(`${adapter.impl} is not implemented`, { code: 'not-implemented' });
    return adapter;
  });
  return { ...file, adapters };
}

interface Written {
  readonly file: FirstFile;
  readonly report: Report;
}

/** Each file's rules may use the adapters and metrics of all. */
export function convertFirstFiles(files: readonly Written[], subject: Subject, prefix: string): object[] {
  const known = {
    adapters: files.flatMap(({ file }) => file.adapters ?? []),
    metrics: files.flatMap(({ file }) => file.metrics ?? []),
  };
  const objects: object[] = [];
  const add = (kind: string, name: string, spec: object): unknown =>
    objects.push({ apiVersion: MIXER_VERSION, kind, metadata: { name, namespace: subject.namespace }, spec });
  let count = 0;

  function convert({ selector, aspects = [], rules }: FirstRule, outer: readonly string[], report: Report): void {
    const own = selector?.trim();
    if (selector && own) checkExpression(selector, { type: 'BOOL' }, report.at('selector'));
    const conditions = present([...outer, own && (own.includes('||') ? `(${own})` : own)]).filter(Boolean);
    const name = asName(aspects.length && ++count > 1 ? `${prefix}-${count}` : prefix);
    const actions = aspects.flatMap((aspect, at) => {
      const isRepeated = aspects.findIndex(({ kind }) => kind === aspect.kind) < at;
      const handler = `${name}-${aspect.kind}${isRepeated ? `-${at}` : ''}`;
      const converted = convertAspect(aspect, handler, known, report.at('aspects', at));
      if (!converted) return [];
      const { adapter, params, template, instances } = converted;
      add('handler', handler, { compiledAdapter: adapter, params });
      for (const each of instances) add('instance', each.name, { compiledTemplate: template, params: each.params });
      return { handler, instances: instances.map((each) => each.name) };
    });
    if (actions.length) add('rule', name, { match: conditions.join(' && ') || undefined, actions });
    report.each('rules', rules, (inner, at) => convert(inner, conditions, at));
  }

  for (const { file, report } of files)
    report.each('rules', file.rules, (rule, at) => convert(rule, present([subject.match]), at));
  return objects;
}
