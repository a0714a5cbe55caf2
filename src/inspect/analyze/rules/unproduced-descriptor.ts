import { present, unique } from '../../../base/collections.ts';
import type { Database } from '../../../base/database.ts';
import type { FieldPath } from '../../../base/diagnostic.ts';
import { GlassmeshError } from '../../../base/error.ts';
import { type Fields, isObject } from '../../../envoy/json.ts';
import { isSecretName } from '../../../envoy/redact.ts';
import type { Envoy } from '../../../envoy/types.ts';
import { objects } from '../../../mesh/objects.ts';
import { idOf } from '../../../resources/kinds.ts';
import { parseYaml } from '../../../resources/yaml.ts';
import { messagesOf, ofType } from '../messages.ts';
import type { Finding, Rule } from '../rule.ts';
import { atValue, type PatchRun, type Survey } from '../survey.ts';
import { listOf, titleOf } from '../words.ts';

/** Without a key or a value, it may have any. */
interface Entry {
  readonly key?: string;
  readonly value?: string;
}

type Action = Envoy<'envoy.config.route.v3.RateLimit.Action'>;

function entryOf(action: Action): Entry {
  const { genericKey, headerValueMatch, queryParameterValueMatch } = action;
  const fixed = genericKey ?? headerValueMatch ?? queryParameterValueMatch;
  const defaultKey = genericKey ? 'generic_key' : headerValueMatch ? 'header_match' : 'query_match';
  if (fixed)
    return {
      key: fixed.descriptorKey ?? defaultKey,
      value: fixed.descriptorValue?.includes('%') ? undefined : fixed.descriptorValue,
    };
  const named = action.requestHeaders ?? action.queryParameters ?? action.metadata ?? action.dynamicMetadata;
  const own = {
    source_cluster: action.sourceCluster,
    destination_cluster: action.destinationCluster,
    remote_address: action.remoteAddress,
    masked_remote_address: action.maskedRemoteAddress,
  };
  return { key: named?.descriptorKey ?? Object.entries(own).find(([, given]) => given)?.[0] };
}

/** The descriptors that the actions on a patch's proxies can make. Only patches bring actions. */
function producedBeside({ runs }: Survey, { applied }: PatchRun): Entry[][] {
  const beside = runs.filter((other) => other.applied.some((view) => applied.includes(view)));
  return beside
    .flatMap(({ patch }) => ofType(messagesOf(patch), 'envoy.config.route.v3.RateLimit'))
    .flatMap(({ value: { actions = [] } }) => {
      const required = actions.filter(
        (action) =>
          !action.requestHeaders?.skipIfAbsent &&
          !action.queryParameters?.skipIfAbsent &&
          !action.metadata?.skipIfAbsent,
      );
      return (required.length === actions.length ? [actions] : [actions, required]).map((some) => some.map(entryOf));
    });
}

const fits = (wanted: readonly Entry[], made: readonly Entry[]): boolean =>
  wanted.length === made.length &&
  wanted.every(
    ({ key, value }, at) =>
      key === (made[at]?.key ?? key) && (!value || value.endsWith('*') || value === (made[at]?.value ?? value)),
  );

const format = (entries: readonly Entry[]): string =>
  `[${entries.map(({ key = '?', value }) => (value && !isSecretName(key) ? `${key}=${value}` : key)).join(', ')}]`;

function mismatch(
  subject: string,
  wanted: readonly Entry[],
  produced: readonly Entry[][],
): Pick<Finding, 'message' | 'help'> {
  const there = produced.length
    ? `the actions produce only ${listOf(produced.map(format))}`
    : 'no route or virtual host has rate_limits';
  return {
    message: `${subject} limits the descriptor ${format(wanted)}, which no action produces, so that limit never applies: ${there}`,
    help: produced.length
      ? "make the descriptor's keys and values, in their order, equal to those of the actions in one rate_limits entry"
      : 'MERGE rate_limits, with an action for each entry, into the VIRTUAL_HOST, or into the route of an HTTP_ROUTE',
  };
}

/** The limits of Envoy's rate limit service for a domain, where a ConfigMap of the input holds them. */
function limitsOf(db: Database, domain: string): { object: string; path: FieldPath; entries: Entry[] }[] {
  const walk = (node: Fields, above: Entry[], path: FieldPath): { path: FieldPath; entries: Entry[] }[] =>
    (Array.isArray(node.descriptors) ? node.descriptors : []).filter(isObject).flatMap((child, at) => {
      const entries = [
        ...above,
        { key: String(child.key), value: child.value === undefined ? undefined : String(child.value) },
      ];
      const own = [...path, 'descriptors', at];
      return [...(child.rate_limit ? [{ path: own, entries }] : []), ...walk(child, entries, own)];
    });
  return objects('ConfigMap')
    .all(db)
    .flatMap((map) =>
      Object.entries(map.data ?? {}).flatMap(([file, text]) => {
        const config = text.includes('descriptors') && text.includes(domain) ? parseOrNothing(text) : undefined;
        return isObject(config) && config.domain === domain
          ? walk(config, [], ['data', file]).map((limit) => ({ ...limit, object: idOf(map) }))
          : [];
      }),
    );
}

function parseOrNothing(text: string): unknown {
  try {
    return parseYaml(text);
  } catch (error) {
    if (error instanceof GlassmeshError) return undefined;
    throw error;
  }
}

export const unproducedDescriptor: Rule = {
  code: 'unproduced-descriptor',
  severity: 'warning',
  explanation: `A rate limit is set for a descriptor that no action produces, so it never applies. A descriptor matches
    only if the actions of one rate_limits entry give the same keys and values in the same order. The rule reads local
    rate limits, and the rate limit service's config if a ConfigMap in the input holds it.`,
  *check(survey) {
    const active = survey.runs.filter(({ applied }) => applied.length);
    for (const run of active) {
      for (const { value, path } of ofType(
        messagesOf(run.patch),
        'envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit',
      )) {
        const produced = producedBeside(survey, run);
        for (const [at, { entries = [] }] of (value.descriptors ?? []).entries()) {
          if (!produced.some((made) => fits(entries, made)))
            yield {
              ...atValue(run.patch, [...path, 'descriptors', at]),
              ...mismatch(titleOf(run.patch), entries, produced),
            };
        }
      }
    }
    const clients = active.flatMap((run) =>
      ofType(messagesOf(run.patch), 'envoy.extensions.filters.http.ratelimit.v3.RateLimit').map(({ value, path }) => ({
        run,
        path,
        domain: value.domain,
        produced: producedBeside(survey, run),
      })),
    );
    for (const { run, path } of clients.filter(({ produced }) => !produced.length)) {
      yield {
        ...atValue(run.patch, path),
        message: `${titleOf(run.patch)} adds a rate limit filter, but no route or virtual host of its proxies has rate_limits, so no descriptor is produced and the service is never asked`,
        help: mismatch('', [], []).help,
      };
    }
    for (const domain of unique(present(clients.map((each) => each.domain)))) {
      const produced = clients.flatMap((each) => (each.domain === domain ? each.produced : []));
      for (const { entries, ...place } of produced.length ? limitsOf(survey.db, domain) : []) {
        if (!produced.some((made) => fits(entries, made)))
          yield { ...place, ...mismatch(`${place.object}, for the domain ${domain},`, entries, produced) };
      }
    }
  },
};
