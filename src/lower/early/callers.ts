import type { Database } from '../../base/database.ts';
import { field, from, type Source } from '../../base/origin.ts';
import { parseServiceHost } from '../../resources/host.ts';
import type { StringMap } from '../../resources/kubernetes.ts';
import { objects } from '../../resources/objects.ts';

/** The workloads whose calls a rule is for. */
export interface Callers {
  readonly namespace?: string;
  readonly labels?: StringMap;
}

/** A source is a Service, and stands for the pods that it selects. Gives the reason where it can stand for none. */
export function callersOf(db: Database, host: string, naming: Source, labels: StringMap | undefined): Callers | string {
  const parts = parseServiceHost(host);
  const service = parts && objects('Service').named(db, parts.namespace, parts.name);
  if (!service) return `its source ${host} is not a Service`;
  const { selector } = service.spec;
  if (!selector) return `its source ${host} selects no pods`;
  const clash = Object.keys(selector).find(
    (key) => labels && Object.hasOwn(labels, key) && labels[key] !== selector[key],
  );
  if (clash) return `its source ${host} selects only pods with ${clash}=${selector[clash]}`;
  return {
    ...from(naming, { namespace: service.metadata.namespace }),
    ...from([naming, labels, field(service.spec, 'selector')], { labels: { ...selector, ...labels } }),
  };
}
