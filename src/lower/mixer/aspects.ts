// One aspect of Mixer 0.1, as a handler and its instances.
import type { Fields } from '../../envoy/json.ts';
import { checkExpression } from '../../resources/mixer/check.ts';
import { readFields } from '../../resources/mixer/read.ts';
import { STANDARD_METRICS } from '../../resources/mixer/standard.ts';
import { quote, type Report } from '../../resources/report.ts';
import { ASPECT_PARAMS, type Expressions, type FirstAspect, type FirstFile, IMPLEMENTATIONS } from './first-shapes.ts';

export interface Converted {
  readonly adapter: string;
  readonly params: Fields;
  readonly template: string;
  readonly instances: readonly { readonly name: string; readonly params?: Fields }[];
}

interface Entry {
  readonly descriptorName?: string;
  readonly maxAmount?: number;
  readonly expiration?: string;
  readonly value?: string;
  readonly labels?: Expressions;
  readonly templateExpressions?: Expressions;
  readonly severity?: string;
  readonly timestamp?: string;
}

export const asName = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .replace(/^-|-$/g, '');

function checkEntry(entry: Entry, report: Report): void {
  for (const map of ['labels', 'templateExpressions'] as const)
    for (const [key, text] of Object.entries(entry[map] ?? {})) checkExpression(text, {}, report.at(map, key));
  for (const [name, type] of [['value'], ['severity', 'STRING'], ['timestamp', 'TIMESTAMP']] as const)
    if (entry[name] !== undefined) checkExpression(entry[name], { type }, report.at(name));
}

/** The one that the aspect names. `default`, and `prometheus`, need no entry in `adapters`. */
function adapterOf(
  { kind, adapter = 'default' }: FirstAspect,
  known: FirstFile,
  report: Report,
): { impl: string; params: Fields } | undefined {
  const fitting = Object.keys(IMPLEMENTATIONS).filter((impl) => IMPLEMENTATIONS[impl]?.aspects.includes(kind));
  const found = known.adapters?.findLast((each) => (each.name ?? 'default') === adapter && fitting.includes(each.impl));
  if (found) return { impl: found.impl, params: found.params ?? {} };
  if (kind !== 'lists' && (adapter === 'default' || adapter === fitting[0]))
    return { impl: fitting[0] ?? '', params: {} };
  const help = `list it under adapters with the impl ${fitting.join(' or ')}, here or in another -f file`;
  report.at('adapter').error(`${quote(adapter)} is no adapter for ${kind}`, { code: 'mixer-reference', help });
  return undefined;
}

function metricsOf(entries: readonly Entry[], names: readonly string[], known: FirstFile, report: Report): Fields[] {
  return entries.map(({ descriptorName: name, labels = {} }, at) => {
    const defined = known.metrics?.findLast((each) => each.name === name);
    const { kind, buckets } = defined ?? STANDARD_METRICS.find((each) => each.name === name) ?? {};
    if (!kind) {
      const help = `describe it under metrics, or use ${STANDARD_METRICS.map((each) => each.name).join(', ')}`;
      report
        .at('metrics', at, 'descriptorName')
        .error(`${quote(name)} is not described`, { code: 'mixer-reference', help });
    }
    // Its metrics had no prefix.
    return {
      namespace: '-',
      name,
      instanceName: names[at],
      description: defined?.description,
      kind,
      labelNames: Object.keys(labels),
      buckets,
    };
  });
}

/** The instances' names start with `stem`. */
export function convertAspect(
  aspect: FirstAspect,
  stem: string,
  known: FirstFile,
  aspectAt: Report,
): Converted | undefined {
  const report = aspectAt.at('params');
  const params = readFields(ASPECT_PARAMS[aspect.kind] ?? {}, aspect.params, report);
  const found = adapterOf(aspect, known, aspectAt);
  if (!found) return undefined;
  const { impl, params: settings } = found;
  const key = ['quotas', 'metrics', 'logs'].find((each) => each in params) ?? '';
  const entries = (params[key] ?? [params.log ?? {}]) as Entry[];
  for (const [at, entry] of entries.entries()) checkEntry(entry, key ? report.at(key, at) : report.at('log'));
  const words = entries.map(({ descriptorName }) => asName(String(params.logName ?? descriptorName ?? '')));
  const names = words.map((word, at) => asName(`${stem}-${word}${words.indexOf(word) < at ? `-${at}` : ''}`));
  const each = (paramsOf: (entry: Entry) => Fields): Converted['instances'] =>
    entries.map((entry, at) => ({ name: names[at] ?? stem, params: paramsOf(entry) }));

  switch (aspect.kind) {
    case 'denials':
      return {
        adapter: 'denier',
        params: { status: { code: 7, ...(settings.error as Fields) } },
        template: 'checknothing',
        instances: [{ name: stem }],
      };
    case 'lists': {
      const { checkExpression: value, blacklist } = params;
      if (typeof value === 'string') checkExpression(value, {}, report.at('checkExpression'));
      const list =
        impl === 'ipListChecker' ? { ...settings, entryType: 'IP_ADDRESSES' } : { overrides: settings.listEntries };
      return {
        adapter: 'listchecker',
        params: { ...list, blacklist },
        template: 'listentry',
        instances: each(() => ({ value })),
      };
    }
    case 'quotas': {
      const rateLimitAlgorithm = impl === 'redisQuota' ? 'ROLLING_WINDOW' : undefined;
      const quotas = entries.map(({ maxAmount, expiration }, at) => ({
        name: names[at],
        maxAmount,
        validDuration: expiration,
        rateLimitAlgorithm,
      }));
      return {
        adapter: impl.toLowerCase(),
        params: { ...settings, quotas },
        template: 'quota',
        instances: each(({ labels }) => ({ dimensions: labels })),
      };
    }
    case 'metrics':
      return {
        adapter: 'prometheus',
        params: { metrics: metricsOf(entries, names, known, report) },
        template: 'metric',
        instances: each(({ value, labels }) => ({ value, dimensions: labels })),
      };
    default:
      return {
        adapter: 'stdio',
        params: { ...settings, outputAsJson: true },
        template: 'logentry',
        instances: each(({ labels, templateExpressions, severity, timestamp }) => ({
          severity,
          timestamp,
          variables: { ...templateExpressions, ...labels },
        })),
      };
  }
}
