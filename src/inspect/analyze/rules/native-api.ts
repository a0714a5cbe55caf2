import { unique } from '../../../base/collections.ts';
import { flowYaml, nativesOf } from '../natives.ts';
import type { Rule } from '../rule.ts';
import { atPatch } from '../survey.ts';
import { titleOf } from '../words.ts';

export const nativeApi: Rule = {
  code: 'native-api',
  severity: 'info',
  explanation: `One of Istio's own APIs does what a patch does: header edits, timeouts and retries, connection pools, the
    gateway's topology, external authorization. Those are validated, and keep working across upgrades. The finding prints
    the YAML, with VALUE in place of a header's value that could be a credential.`,
  *check({ runs }) {
    for (const { patch, applied } of runs) {
      const natives = applied.length ? nativesOf(patch) : [];
      if (!natives.length) continue;
      yield {
        ...atPatch(patch),
        message: `${titleOf(patch)} sets what ${unique(natives.map(({ api }) => api)).join(' and ')} can set too, without depending on Envoy's internals`,
        help: natives.map(({ place, fields }) => `${place}, write ${flowYaml(fields)}`).join('; and '),
      };
    }
  },
};
