import { uniqueBy } from '../../base/collections.ts';
import { type Origin, originsOf, type Source } from '../../base/origin.ts';
import type { Envoy } from '../../envoy/types.ts';

export type Stage = 'network' | 'listener' | 'chain' | 'filter' | 'host' | 'route' | 'cluster' | 'endpoint';

export interface Step {
  readonly stage: Stage;
  readonly message: string;
  /** Where it happens. None between proxies. */
  readonly proxy?: string;
  /** The inputs behind it, the most specific first. */
  readonly origins?: readonly Origin[];
  /** `skipped`: a route that did not match. `uncertain`: something that cannot be predicted may change the result. */
  readonly mark?: 'skipped' | 'uncertain';
}

/** How a request ends. */
export interface Ending {
  /** What the client gets from a proxy: an HTTP status, or 0 for a closed connection. Null if an application answers. */
  readonly status: number | null;
  readonly reason: string;
  /** The pods of which one answers. */
  readonly destinations?: readonly string[];
  /** Of a redirect. */
  readonly location?: string;
  /** What the application receives. */
  readonly request?: { readonly host: string; readonly path: string };
}

interface Branch {
  /** From 0 to 1, of the requests that get as far as the fork. */
  readonly share: number;
  readonly way: Way;
}

/** The rest of a request's way: some steps, and then an end or a fork. */
export interface Way {
  readonly steps: readonly Step[];
  readonly next: Ending | readonly Branch[];
}

export const after = (steps: readonly Step[], way: Way): Way => ({ ...way, steps: [...steps, ...way.steps] });

export const end = (ending: Ending): Way => ({ steps: [], next: ending });

/** Divides the requests among options by their weights. Only the options that get any are followed. */
export function fork<Option>(
  options: readonly Option[],
  weightOf: (option: Option) => number,
  follow: (option: Option) => Way,
): Way {
  const used = options.filter((option) => weightOf(option) > 0);
  if (used.length === 1) return follow(used[0] as Option);
  const total = used.reduce((sum, option) => sum + weightOf(option), 0);
  return { steps: [], next: used.map((option) => ({ share: weightOf(option) / total, way: follow(option) })) };
}

/** `share` of the requests go one way, and the rest another. */
export function chance(share: number, some: () => Way, rest: () => Way): Way {
  return fork(
    [some, rest],
    (option) => (option === some ? share : 1 - share),
    (option) => option(),
  );
}

const DENOMINATORS = { HUNDRED: 100, TEN_THOUSAND: 10_000, MILLION: 1_000_000 };

export function shareOf({
  numerator = 0,
  denominator = 'HUNDRED',
}: Envoy<'envoy.type.v3.FractionalPercent'> = {}): number {
  return Math.min(1, numerator / DENOMINATORS[denominator]);
}

export const percent = (share: number): number => Math.round(share * 1e6) / 1e4;

/** The first field of each object behind these sources. Those that only had a say come last. */
export function cite(...sources: Source[]): readonly Origin[] {
  const origins = sources.flatMap(originsOf).sort((a, b) => Number(!!a.indirect) - Number(!!b.indirect));
  return uniqueBy(origins, ({ object }) => object);
}

const CONFIG_PATH = /\/namespaces\/([^/]+)\/([a-z-]+)\/([^/]+)$/;

/** The object that Istio names in a resource's metadata. It is all that a config dump says of origins. */
export function namedIn(metadata: Envoy<'envoy.config.core.v3.Metadata'> | undefined): readonly Origin[] {
  const [, namespace, kind, name] = CONFIG_PATH.exec(String(metadata?.filterMetadata?.istio?.config)) ?? [];
  const object = `${kind?.replace(/(?:^|-)(.)/g, (_, letter) => letter.toUpperCase())}/${namespace}/${name}`;
  return kind ? [{ object, path: [] }] : [];
}
