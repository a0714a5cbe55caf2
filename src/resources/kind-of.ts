import type { Fields } from '../envoy/json.ts';
import type { Kind } from './kinds.ts';
import { reportAspects } from './mixer/read.ts';
import { recognise } from './recognise.ts';
import type { Report } from './report.ts';
import { reportEarliestFormat } from './report-unimplemented.ts';

export const textOr = (value: unknown, otherwise: string): string =>
  typeof value === 'string' && value ? value : otherwise;

/** `ApiVersion` and `Kind` would otherwise make an object pass for no manifest. */
function reportMiscasedKeys(object: Fields, report: Report): void {
  const keys = ['apiVersion', 'kind'].map((meant) => ({
    meant,
    written: Object.keys(object).find((key) => key.toLowerCase() === meant.toLowerCase()),
  }));
  if (!keys.every(({ written }) => written)) return;
  for (const { meant, written = meant } of keys) {
    if (written !== meant)
      report
        .at(written)
        .error('is not a known field', { code: 'unknown-field', help: `write "${meant}". The case matters` });
  }
}

/** The kind that a mapping is meant as, if it is a manifest and of one of ours. `report` gets what is wrong with that. */
export function kindOf(object: Fields, report: Report): Kind | undefined {
  const [apiVersion, kind] = [textOr(object.apiVersion, ''), textOr(object.kind, '')];
  // A Chart.yaml has an apiVersion, and a values.yaml may have a kind. Neither has metadata.
  const isManifest = object.metadata ? apiVersion || kind : (apiVersion && kind) || apiVersion.includes('.istio.io');
  if (!isManifest) {
    reportMiscasedKeys(object, report);
    reportEarliestFormat(object.type, report);
    reportAspects(object, report);
    return undefined;
  }
  if (kind) return recognise(apiVersion, kind, report);
  report.missing('kind');
  return undefined;
}
