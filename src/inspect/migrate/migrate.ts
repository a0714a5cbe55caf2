import { unique } from '../../base/collections.ts';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { Compiler } from '../../compile/compiler.ts';
import { idleParts } from '../../lower/early/hosts.ts';
import { ingressProblems } from '../../lower/ingress/problems.ts';
import { objects } from '../../mesh/objects.ts';
import { type Change, idOf } from '../../resources/kinds.ts';
import { inWords } from '../analyze/early.ts';
import { earlySuccessors } from './early-objects.ts';
import { type EarlyReport, reportEarlyObjects } from './early-report.ts';
import { type ChangedRequest, changedRequests, examplesOf, MOST_EXAMPLES } from './examples.ts';
import { gatewayServices } from './gateway-service.ts';
import { istioObjects } from './istio-objects.ts';
import { mixerSuccessors } from './mixer.ts';
import { type AnnotationReport, reportAnnotations } from './report.ts';

export interface Migration {
  readonly annotations: readonly AnnotationReport[];
  readonly early: readonly EarlyReport[];
  /** What is wrong with the Ingresses apart from their annotations, and what of early Istio's is left out. */
  readonly problems: readonly Diagnostic[];
  readonly requests: readonly ChangedRequest[];
  /** What is left to do by hand. */
  readonly notes: readonly string[];
  readonly objects: readonly object[];
}

/** What it takes to move some Ingresses to glassmesh or to Istio, and early Istio's kinds to today's. */
export function migrate(changes: readonly Change[]): Migration {
  const [ours, istio] = (['glassmesh', 'istio'] as const).map((target) => {
    const compiler = new Compiler({ target });
    compiler.apply(changes);
    return compiler;
  }) as [Compiler, Compiler];
  const { db } = ours;
  const notes: string[] = [];
  // The rest is as it will be once these Services are applied: with their ports and their security groups.
  const services = gatewayServices(db, notes);
  ours.apply(
    services.map((service): Change => {
      const id = idOf(service);
      return {
        type: 'put',
        id,
        kind: 'Service',
        resource: { ...service, spec: { ...objects('Service').get(db, id)?.spec, ...service.spec } },
      };
    }),
  );

  const examples = examplesOf(ours);
  if (examples.length > MOST_EXAMPLES)
    notes.push(`Only ${MOST_EXAMPLES} of ${examples.length} example requests were tried.`);
  const annotations = reportAnnotations(db);
  const reported = new Set(annotations.map(({ object, path }) => `${object} ${path}`));
  const successors = earlySuccessors(db, notes);
  const rules = mixerSuccessors(db, notes);
  const early = [
    ...reportEarlyObjects(db, successors, notes),
    ...rules.map(({ object, becomes }) => ({ object, becomes })),
  ];
  const manifests = [
    ...services,
    ...successors.map(({ manifest }) => manifest),
    ...rules.flatMap((rule) => rule.manifests),
    ...istioObjects(db, notes),
  ];
  const idle = idleParts(db).map(
    (each): Diagnostic => ({ code: 'early-no-effect', severity: 'warning', ...inWords(each) }),
  );
  return {
    annotations,
    early,
    problems: [...ingressProblems(db).filter(({ object, path }) => !reported.has(`${object} ${path}`)), ...idle],
    requests: changedRequests(ours, istio, examples.slice(0, MOST_EXAMPLES)),
    notes: unique(notes),
    objects: manifests,
  };
}
