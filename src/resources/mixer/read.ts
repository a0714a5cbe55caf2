import { type Fields, isObject } from '../../envoy/json.ts';
import { respelt } from '../early/spelling.ts';
import { record } from '../kubernetes-shapes.ts';
import type { Report } from '../report.ts';
import { conform, type Shape } from '../shape.ts';
import { isBuiltInAdapter, isTemplate, type MixerKind } from './kinds.ts';
import { SPEC_SHAPES } from './shapes.ts';

export const readFields = (shape: Shape, value: unknown, report: Report): Fields =>
  (conform(shape, respelt(shape, value ?? {}), report) ?? {}) as Fields;

const BODY = record({}, 'spec status');

export function readMixerBody(kind: MixerKind, body: Fields, report: Report): Fields {
  conform(BODY, body, report);
  const spec = readFields(SPEC_SHAPES[kind], body.spec, report.at('spec'));
  const named = String(spec.compiledAdapter ?? spec.compiledTemplate);
  const isKnown = kind === 'handler' ? isBuiltInAdapter(named) : kind === 'instance' && isTemplate(named);
  if (!isKnown) return { spec };
  const params = readFields(SPEC_SHAPES[named as MixerKind], spec.params, report.at('spec', 'params'));
  return { spec: { ...spec, params } };
}

/** A file of Istio 0.1, which has neither a kind nor a name. */
export function reportAspects({ rules, adapters }: Fields, report: Report): void {
  const has = (list: unknown, field: string): boolean =>
    Array.isArray(list) && list.some((item) => isObject(item) && field in item);
  const field = has(rules, 'aspects') ? 'rules' : has(adapters, 'impl') && 'adapters';
  if (!field) return;
  report.at(field).error('is in the form of Mixer 0.1, which does not say what service it is for', {
    code: 'mixer-needs-subject',
    help: 'turn it into objects that do: glassmesh mixer rule create global SERVICE.NAMESPACE.svc.cluster.local -f FILE',
  });
}
