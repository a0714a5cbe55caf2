import { groupBy } from '../../../base/collections.ts';
import { isSecretName } from '../../../envoy/redact.ts';
import type { Patch } from '../../../view/patch.ts';
import { atMiss, type TotalMiss, totalMisses } from '../misses.ts';
import type { Rule } from '../rule.ts';
import type { Survey } from '../survey.ts';
import { didYouMean, listOf, proxiesOf, titleOf } from '../words.ts';

const jobOf = ({ applyTo, operation, value }: Patch): string => `${applyTo} ${operation} ${value.name}`;

/** The patch that does the same job for the version that runs, as during an upgrade. */
export function standInFor({ runs }: Survey, patch: Patch): Patch | undefined {
  const gated = runs.filter((run) => run.applied.length && run.patch.match.proxy?.proxyVersion);
  return groupBy(gated, (run) => jobOf(run.patch)).get(jobOf(patch))?.[0].patch;
}

function ofVersion({ wanted, found }: TotalMiss): [string, string] {
  const minors = listOf(found.map((version) => String(version).split('.', 2).join('\\.'))).replaceAll(', ', '|');
  return [
    `proxyVersion is the regex ${wanted}, and ${found.length ? `they run ${listOf(found)}` : 'they report no version'}`,
    `${found.length ? `set match.proxy.proxyVersion to '^${minors.includes('|') ? `(${minors})` : minors}\\..*', after checking the value against that version, or ` : ''}remove proxyVersion`,
  ];
}

function ofMetadata({ wanted, found, views }: TotalMiss): [string, string] {
  const [key = ''] = String(wanted).split('=');
  const shown = (pair: string | number): string => (isSecretName(key) ? `${key}=[redacted]` : String(pair));
  const start = `it asks for the node metadata ${shown(wanted ?? '')}`;
  if (found.length)
    return [
      `${start}, and they have ${listOf(found.map(shown))}`,
      `change that value in match.proxy.metadata, or ISTIO_META_${key} on the proxy`,
    ];
  const keys = views.flatMap(({ proxy }) => Object.keys(proxy.metadata));
  const bare = key.replace(/^ISTIO_META_/, '');
  const help =
    bare !== key
      ? `write the key as ${bare}: the prefix ISTIO_META_ belongs only to the environment variable`
      : views.some(({ proxy }) => Object.hasOwn(proxy.labels, key))
        ? `${key} is a pod label, not node metadata: move it to workloadSelector.labels`
        : `${didYouMean(key, keys)}set ISTIO_META_${key} on the proxy, in proxyMetadata or its container's env, or remove the condition`;
  return [`${start}, and they have no ${key}, only ${listOf(keys, 12)}`, help];
}

export const proxyMismatch: Rule = {
  code: 'proxy-mismatch',
  severity: 'warning',
  explanation: `A patch's match.proxy fits none of the proxies that its object selects. proxyVersion is a regex on the
    proxy's Istio version, so a pinned patch stops applying at an upgrade. metadata is compared with the node metadata,
    which comes from ISTIO_META_ variables and not from pod labels. It is only info when another patch does the same for
    the version that runs.`,
  *check(survey) {
    for (const miss of totalMisses(survey)) {
      const { patch, condition, views } = miss;
      if (!condition.startsWith('proxy.')) continue;
      const byVersion = condition === 'proxy.proxyVersion';
      const [why, help] = byVersion ? ofVersion(miss) : ofMetadata(miss);
      const standIn = byVersion ? standInFor(survey, patch) : undefined;
      const message = `${titleOf(patch)} matches none of ${proxiesOf(views)}: ${why}`;
      yield standIn
        ? {
            ...atMiss(patch, condition),
            severity: 'info',
            message: `${message}; ${titleOf(standIn)} applies in its place`,
            help: 'remove it once no proxy runs that version',
          }
        : { ...atMiss(patch, condition), message, help };
    }
  },
};
