import { groupBy } from '../../base/collections.ts';
import { type FieldPath, formatPath, type ObjectId } from '../../base/diagnostic.ts';
import type { Origin } from '../../base/origin.ts';
import { writtenObjects } from '../../inspect/find-object.ts';
import { type Position, positionOf } from '../../inspect/inspection.ts';
import { idOf } from '../../resources/kinds.ts';
import { pathOfPatch } from '../../view/patch.ts';
import type { Model } from '../sandbox/model.ts';
import { patchKey, type Reach } from '../sandbox/reach.ts';

interface Unreached extends Position {
  readonly object: ObjectId;
  /** Such as `spec.http[1]`. */
  readonly field: string;
}

interface Tally {
  readonly total: number;
  readonly reached: number;
  readonly unreached: readonly Unreached[];
}

export interface Coverage {
  /** Of routes and patches together. */
  readonly percent: number;
  readonly routes: Tally;
  readonly patches: Tally;
}

interface Part {
  readonly object: ObjectId;
  readonly path: FieldPath;
}

function routesOf({ db }: Model): Part[] {
  const services = writtenObjects(db, 'VirtualService').flatMap((service) =>
    (['http', 'tls', 'tcp'] as const).flatMap((list) =>
      // A delegate's own routes stand for it.
      (service.spec[list] ?? []).flatMap((route, at) =>
        'delegate' in route ? [] : { object: idOf(service), path: ['spec', list, at] },
      ),
    ),
  );
  const ingresses = writtenObjects(db, 'Ingress').flatMap((ingress) => {
    const { rules = [], defaultBackend } = ingress.spec ?? {};
    const paths = rules.flatMap(({ http }, rule) =>
      (http?.paths ?? []).map((_, at) => ['spec', 'rules', rule, 'http', 'paths', at]),
    );
    return [...paths, ...(defaultBackend ? [['spec', 'defaultBackend']] : [])].map((path) => ({
      object: idOf(ingress),
      path,
    }));
  });
  const rules = writtenObjects(db, 'RouteRule').map((rule) => ({ object: idOf(rule), path: ['spec'] }));
  return [...services, ...ingresses, ...rules];
}

/** The route that a RouteRule's destination falls back on cites that field of the rule, and is not the rule. */
const isTelling = ({ indirect, path }: Origin): boolean => !indirect && path[1] !== 'destination';

/** The routes and patches that requests met on real Envoy, and those that none did. */
export function coverageOf(model: Model, reaches: readonly Reach[]): Coverage {
  const origins = groupBy(new Set(reaches.flatMap(({ routes }) => routes.filter(isTelling))), ({ object }) => object);
  const keys = new Set(reaches.flatMap(({ patches }) => [...patches]));
  const tally = (parts: readonly Part[], isReached: (part: Part) => boolean): Tally => {
    const unreached = parts
      .filter((part) => !isReached(part))
      .map(({ object, path }) => ({ object, field: formatPath(path), ...positionOf(model.place, object, path) }));
    return { total: parts.length, reached: parts.length - unreached.length, unreached };
  };
  const routes = tally(
    routesOf(model),
    ({ object, path }) =>
      origins.get(object)?.some((origin) => path.every((step, at) => origin.path[at] === step)) ?? false,
  );
  const patches = tally(
    model.filters.flatMap((filter) =>
      (filter.spec.configPatches ?? []).map((_, at) => ({ object: idOf(filter), path: pathOfPatch(at) })),
    ),
    ({ object, path }) => keys.has(patchKey(object, path.at(-1) as number)),
  );
  const total = routes.total + patches.total;
  // Rounded down, so that 100 means all.
  return {
    percent: total ? Math.floor((1000 * (routes.reached + patches.reached)) / total) / 10 : 100,
    routes,
    patches,
  };
}
