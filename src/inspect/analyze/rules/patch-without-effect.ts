import { type Patch, pathOfPatch } from '../../../view/patch.ts';
import { effectsOf } from '../effects.ts';
import { type Rule, under } from '../rule.ts';
import { atPatch, type PatchRun } from '../survey.ts';
import { proxiesOf, titleOf } from '../words.ts';

function advise({ applyTo, operation, value }: Patch): string {
  if (applyTo === 'EXTENSION_CONFIG')
    return `insert a filter named "${value.name}" with config_discovery on these proxies, or remove the patch`;
  if (operation === 'ADD')
    return applyTo === 'CLUSTER'
      ? 'give it another name, or MERGE into the cluster that is there'
      : 'complete the value as the message says';
  if (operation === 'MERGE')
    return 'name the target in the match and give the value a typed_config of its type, or REPLACE the target';
  return "name the target in the match; the value's name does not select it";
}

export const patchWithoutEffect: Rule = {
  code: 'patch-without-effect',
  severity: 'warning',
  explanation: `A patch matches, and changes nothing on any proxy: a REMOVE or REPLACE that names no filter, an added
    listener without a name, a cluster whose name is taken, an extension config that no filter asks for. It is only info
    when the target already has the values that the patch sets.`,
  *check(survey) {
    for (const run of survey.runs) {
      const { patch, results, applied } = run;
      const idle = results.filter(({ outcome }) => outcome === 'no-effect');
      const [first] = idle;
      if (applied.length || !first) continue;
      const isExplained = under(pathOfPatch(patch.index), 'unknown-field', 'not-in-istio', 'istiod-panics');
      if (survey.diagnostics.some((each) => each.object === patch.object && isExplained(each))) continue;
      // The patch that asks for this config has a finding of its own.
      const asks = ({ patch: other }: PatchRun): boolean =>
        !!other.value.configDiscovery && other.value.name === patch.value.name;
      if (patch.applyTo === 'EXTENSION_CONFIG' && survey.runs.some((other) => asks(other) && !other.applied.length))
        continue;
      const isRedundant =
        patch.operation === 'REPLACE' ? first.reason.includes('equals') : effectsOf(survey, run).length > 0;
      yield {
        ...atPatch(patch, 'patch'),
        cause: `effect ${patch.index}`,
        severity: isRedundant ? 'info' : 'warning',
        message: `${titleOf(patch)} changes nothing on ${proxiesOf(idle.map(({ view }) => view))}: ${isRedundant ? 'the target already has these values' : first.reason}`,
        help: isRedundant ? 'remove the patch, unless it is to pin these values' : advise(patch),
      };
    }
  },
};
