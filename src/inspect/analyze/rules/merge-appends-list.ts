import type { FieldPath } from '../../../base/diagnostic.ts';
import { counted } from '../../../base/words.ts';
import { type Fields, isObject } from '../../../envoy/json.ts';
import { targetOf } from '../../../mesh/objects.ts';
import { pathOfPatch } from '../../../view/patch.ts';
import { type Change, changesTo, insteadOfMerge, mergesOf } from '../merges.ts';
import { type Rule, under } from '../rule.ts';
import { atValue, type PatchRun, type Survey } from '../survey.ts';
import { fieldName, listOf, titleOf } from '../words.ts';

/** The lists whose entries each act by themselves, so that one more is what people mean. */
const ADDITIVE =
  /HeadersTo(Add|Remove)$|^(accessLog|rateLimits|domains|virtualHosts|filterChains|socketOptions|customTags|requestMirrorPolicies|hashPolicy|upgradeConfigs|internalOnlyHeaders|mappers|descriptors|additionalAddresses)$/;

/** What Envoy does with entries that come after the ones that were there. */
const RESULTS: Readonly<Record<string, string>> = {
  thresholds: 'Envoy uses the first entry of a priority, so the new limits are ignored',
  listenerFilters:
    'the new ones run last, so that a TLS inspector that was there sees the PROXY header, if one is sent',
  routes: 'the new routes come last, where earlier ones take their requests',
  httpFilters: 'the new filters come after the router',
};

const FIXES: Readonly<Record<string, string>> = {
  listenerFilters: 'use applyTo LISTENER_FILTER with INSERT_FIRST or REPLACE',
  thresholds: "set the limits in a DestinationRule's trafficPolicy.connectionPool",
  routes: 'use applyTo HTTP_ROUTE with INSERT_FIRST',
  httpFilters: 'use applyTo HTTP_FILTER with INSERT_BEFORE envoy.filters.http.router',
  upgradeConfigs: 'set upgrade_configs on the route instead (HTTP_ROUTE, MERGE)',
  cipherSuites: "set cipherSuites in the Gateway server's tls, or in the mesh's tlsDefaults",
};

/** What tells a list's entries apart, where that is known. */
function identityOf(name: string, entry: unknown): unknown {
  if (!isObject(entry)) return entry;
  if (name === 'thresholds') return entry.priority ?? 'DEFAULT';
  // A header that overwrites is meant to follow another of its name.
  if (name === 'accessLog' || entry.appendAction || entry.append === false) return undefined;
  return (
    (entry.upgradeType as string | undefined)?.toLowerCase() ??
    entry.name ??
    entry.tag ??
    (entry.header as Fields | undefined)?.key
  );
}

function repeated(name: string, { old, now }: Change): string[] {
  const known = (old as unknown[]).map((entry) => identityOf(name, entry));
  const added = (now as unknown[]).slice(known.length).map((entry) => identityOf(name, entry));
  return added.flatMap((each) => (each !== undefined && known.includes(each) ? `"${each}"` : []));
}

/** The TLS inspector must see what follows the PROXY header. People append a second one for that. */
function hidesTls(entries: readonly unknown[]): boolean {
  const lastOf = (kind: string): number =>
    entries.findLastIndex((entry) => String(identityOf('', entry)).endsWith(kind));
  return lastOf('tls_inspector') >= 0 && lastOf('proxy_protocol') > lastOf('tls_inspector');
}

function advise({ db }: Survey, run: PatchRun, path: FieldPath): string {
  const replacing = run.patch.applyTo.endsWith('_FILTER')
    ? '; MERGE_AND_REPLACE_LIST does nothing on filters'
    : path[0] === 'transportSocket'
      ? ''
      : `; or use MERGE_AND_REPLACE_LIST${targetOf(db).mergeAndReplaceList ? '' : ', from Istio 1.31 on'}`;
  const fix = FIXES[String(path.at(-1))];
  const other =
    run.patch.applyTo === 'ROUTE_CONFIGURATION' ? 'patch the entry with its own applyTo' : insteadOfMerge(run);
  return `to edit or replace an entry, ${fix ? `${fix}, or ` : ''}${other}${replacing}`;
}

export const mergeAppendsList: Rule = {
  code: 'merge-appends-list',
  severity: 'warning',
  explanation: `A MERGE appended to a list that already had entries. It never edits or replaces them, even one of the same
    name, so the old entries stay in force and come first. It is an error if Envoy rejects the result, and only info for
    lists such as access logs, where one more entry is usually meant.`,
  *check(survey) {
    for (const { run, fields } of mergesOf(survey)) {
      for (const { path } of fields.filter(({ field }) => field.list)) {
        const name = String(path.at(-1));
        const grown = changesTo(survey, run, path).filter(
          ({ old, now }) =>
            Array.isArray(old) &&
            Array.isArray(now) &&
            now.length > old.length &&
            old.every((entry, at) => entry === now[at]),
        );
        const change = grown.find((each) => repeated(name, each).length) ?? grown[0];
        if (!change) continue;
        const old = change.old as unknown[];
        const now = change.now as unknown[];
        const twice = repeated(name, change);
        const fault = grown
          .flatMap(({ view }) => view.draft.faults)
          .find((each) => /^duplicate|^filter-order/.test(each.code) && each.path.includes(name));
        const kept = listOf(
          old.flatMap((entry) => (identityOf(name, entry) === undefined ? [] : `"${identityOf(name, entry)}"`)),
        );
        const result = fault
          ? `Envoy will reject "${fault.name}": ${fault.message}`
          : (RESULTS[name] ??
            (twice.length
              ? `${listOf(twice)} is now there twice`
              : `what was there${kept && ` (${kept})`} stays in force`));
        const isAdditive = ADDITIVE.test(name) || (name === 'filters' && run.patch.applyTo === 'CLUSTER');
        const isMeant = name === 'listenerFilters' ? !hidesTls(now) : isAdditive && !twice.length;
        yield {
          ...atValue(run.patch, path),
          severity: fault ? 'error' : isMeant ? 'info' : 'warning',
          message: `${titleOf(run.patch)} appends to ${fieldName(path)} rather than editing it: in "${change.resource}" on ${change.view.proxy.id}, MERGE made ${counted(old.length, 'entry', 'entries')} into ${now.length}, and ${result}`,
          help: advise(survey, run, path),
          replaces: fault && under(pathOfPatch(run.patch.index), fault.code),
        };
      }
    }
  },
};
