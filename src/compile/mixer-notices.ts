import { unique } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import type { Diagnostic } from '../base/diagnostic.ts';
import { mixerPlansOf } from '../generate/listeners.ts';
import { clusterOptions } from '../lower/ingress/settings.ts';
import { MIXER_NAME } from '../mesh/mixer/address.ts';
import { mixerProblems } from '../mesh/mixer/problems.ts';
import { hasMixerRules } from '../mesh/mixer/rules.ts';
import { objects } from '../mesh/objects.ts';
import { SYSTEM_NAMESPACE } from '../resources/kinds.ts';
import type { ResolvedProxy } from '../view/proxy.ts';
import { viewOf } from '../view/view.ts';

const lacksMixer = (db: Database): boolean =>
  clusterOptions(db) !== undefined &&
  (['Service', 'ConfigMap'] as const).every((kind) => !objects(kind).named(db, SYSTEM_NAMESPACE, MIXER_NAME));

/** What is wrong between Mixer's objects, and the rules for which a proxy would call a Mixer that its cluster lacks. */
export function mixerNotices(db: Database, proxy: ResolvedProxy): readonly Diagnostic[] {
  if (!hasMixerRules(db) || !lacksMixer(db)) return mixerProblems(db);
  const remote = mixerPlansOf(db, viewOf(db, proxy).listeners).flatMap(({ ways }) =>
    ways.flatMap(({ rule, whyRemote }) => (whyRemote ? rule : [])),
  );
  const stranded = unique(remote).map(
    (object): Diagnostic => ({
      code: 'mixer-fault',
      severity: 'error',
      object,
      message: 'this rule runs in Mixer, and the cluster has none: its checks refuse, and nothing is counted',
      help: 'install the chart with mixer.enabled=true',
    }),
  );
  return [...mixerProblems(db), ...stranded];
}
