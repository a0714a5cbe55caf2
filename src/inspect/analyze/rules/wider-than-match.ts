import { unique } from '../../../base/collections.ts';
import type { FieldPath } from '../../../base/diagnostic.ts';
import type { VirtualHost } from '../../../envoy/types.ts';
import { rootNamespace } from '../../../mesh/settings.ts';
import type { Patch } from '../../../view/patch.ts';
import { effectsOf, valueAt } from '../effects.ts';
import { mayRefuse } from '../filter-kinds.ts';
import { managersOf } from '../managers.ts';
import { type Finding, type Rule, under } from '../rule.ts';
import { atPatch, type PatchRun, type Survey } from '../survey.ts';
import { listOf, proxiesOf, titleOf } from '../words.ts';

type Reach = Pick<Finding, 'help' | 'severity'> & { readonly at: FieldPath; readonly why: string };

const isGiven = (value: unknown): boolean =>
  typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : !!value;

/** The fields of a match that are not read for this kind of patch. */
function unreadFields({ applyTo, operation, match }: Patch): string[] {
  const adds = operation === 'ADD';
  const besideName = match.cluster?.name ? ['cluster.service', 'cluster.subset', 'cluster.portNumber'] : [];
  const byKind: Partial<Record<Patch['applyTo'], string[]>> = {
    LISTENER: adds ? ['listener'] : ['listener.filterChain', 'listener.listenerFilter'],
    LISTENER_FILTER: ['listener.filterChain', 'routeConfiguration', 'cluster'],
    FILTER_CHAIN: adds ? ['listener.filterChain'] : ['listener.filterChain.filter', 'listener.listenerFilter'],
    NETWORK_FILTER: ['listener.listenerFilter'],
    HTTP_FILTER: ['listener.listenerFilter'],
    ROUTE_CONFIGURATION: ['routeConfiguration.vhost'],
    VIRTUAL_HOST: [adds ? 'routeConfiguration.vhost' : 'routeConfiguration.vhost.route'],
    CLUSTER: adds ? ['cluster'] : besideName,
  };
  const onSidecar = match.context?.startsWith('SIDECAR')
    ? ['routeConfiguration.gateway', 'routeConfiguration.portName']
    : [];
  return [...(byKind[applyTo] ?? []), ...onSidecar].filter((name) => isGiven(valueAt(match, name.split('.'))));
}

const NARROWER: Readonly<Record<string, string>> = {
  'listener.filterChain': 'use applyTo FILTER_CHAIN or NETWORK_FILTER to patch one chain, or remove it',
  'routeConfiguration.vhost': 'use applyTo VIRTUAL_HOST to patch one host, or remove it',
  'routeConfiguration.vhost.route': 'use applyTo HTTP_ROUTE to patch one route, or remove it',
};

function unread(survey: Survey, run: PatchRun): Reach[] {
  const { applyTo, operation, match } = run.patch;
  return unreadFields(run.patch).map((name) => {
    // What is added does not exist yet, so such a match misleads only the reader.
    const isHarmless = operation === 'ADD' || (applyTo === 'CLUSTER' && !!match.cluster?.name);
    const changed = isHarmless ? undefined : effectsOf(survey, run).map(({ resource }) => `"${resource}"`);
    const outcome = changed ? `It changes all of ${listOf(changed, 4)}` : 'It applies whatever that says';
    return {
      at: ['match', ...name.split('.')],
      severity: isHarmless && applyTo !== 'LISTENER_FILTER' ? 'info' : 'warning',
      why: `${applyTo} ${operation} does not read match.${name}. ${outcome}`,
      help:
        (!isHarmless && applyTo !== 'LISTENER_FILTER' && NARROWER[name]) ||
        'remove it, and narrow the patch by the fields that are read, or by context and workloadSelector',
    };
  });
}

function virtualListeners(survey: Survey, run: PatchRun): Reach[] {
  const {
    applyTo,
    operation,
    match: { listener },
  } = run.patch;
  const port = listener?.portNumber;
  if (!port || listener.name || !(applyTo === 'LISTENER_FILTER' || (applyTo === 'FILTER_CHAIN' && operation === 'ADD')))
    return [];
  const meant = port === 15006 ? 'virtualInbound' : port === 15001 ? 'virtualOutbound' : undefined;
  const hit = effectsOf(survey, run)
    .map(({ resource }) => resource)
    .filter((name) => name.startsWith('virtual') && name !== meant);
  if (
    !hit.length ||
    run.patch.value.filterDisabled ||
    valueAt(run.patch.value, ['filterChainMatch', 'destinationPort']) === port
  )
    return [];
  return [
    {
      at: ['match', 'listener', 'portNumber'],
      why: `portNumber ${port} is ignored on ${listOf(hit)}, so it applies to every port there`,
      help:
        applyTo === 'FILTER_CHAIN'
          ? `set filter_chain_match.destination_port: ${port} in the value, or match by listener.name`
          : `for an inbound port, add to the value filter_disabled: {not_match: {destination_port_range: {start: ${port}, end: ${port + 1}}}}; for an outbound one, match by listener.name`,
    },
  ];
}

function foldedHosts(survey: Survey, run: PatchRun): Reach[] {
  const { name, domainName } = run.patch.match.routeConfiguration?.vhost ?? {};
  const wanted = domainName ?? name?.replace(/:\d+$/, '');
  if (
    !wanted ||
    run.patch.applyTo === 'ROUTE_CONFIGURATION' ||
    !run.applied.some(({ proxy }) => proxy.role === 'gateway')
  )
    return [];
  const names = effectsOf(survey, run).map(({ resource }) => resource);
  const hosts: VirtualHost[] = run.applied.flatMap(({ proxy, draft }) =>
    proxy.role === 'gateway' ? draft.config.routes.flat().flatMap(({ virtualHosts = [] }) => virtualHosts) : [],
  );
  // Domains that the patch itself adds are no surprise.
  const own = [wanted, ...((run.patch.value as VirtualHost).domains ?? [])];
  const others = hosts
    .filter((host) => names.includes(host.name ?? '') && host.domains?.includes(wanted))
    .flatMap(({ domains = [] }) => domains)
    .filter((domain) => !own.includes(domain));
  if (!others.length) return [];
  return [
    {
      at: ['match', 'routeConfiguration', 'vhost'],
      why: `hosts with the same routes are folded into one virtual host, so besides ${wanted} it applies to ${listOf(others)}`,
      help: `give ${wanted} a VirtualService of its own`,
    },
  ];
}

function missingConditions(_survey: Survey, { filter, patch, applied }: PatchRun): Reach[] {
  const { applyTo, operation, match } = patch;
  if (operation === 'REMOVE' && !isGiven(match.listener ?? match.routeConfiguration ?? match.cluster)) {
    return [
      {
        at: ['patch', 'operation'],
        why: `a REMOVE without conditions removes every ${applyTo} in its context`,
        help: 'say in match what to remove; the value plays no part',
      },
    ];
  }
  if (match.context || applyTo !== 'HTTP_FILTER' || operation === 'MERGE' || operation === 'REMOVE') return [];
  const sides = (view: PatchRun['applied'][number]): boolean[] =>
    unique(
      managersOf(view)
        .filter(({ config }) => config.httpFilters?.some(({ name }) => name === patch.value.name))
        .map(({ listener }) => listener === 'virtualInbound'),
    );
  if (!applied.some((view) => sides(view).length > 1)) return [];
  return [
    {
      at: ['match', 'context'],
      // A filter that only observes or marks may well be meant for all traffic of a namespace.
      severity: filter.spec.workloadSelector || match.listener?.portNumber || mayRefuse(patch) ? 'warning' : 'info',
      why: `without a context, or with ANY, "${patch.value.name}" runs on the requests that a pod sends as well as on those that it receives`,
      help: 'set match.context to SIDECAR_INBOUND or SIDECAR_OUTBOUND; if both are meant, write a patch for each',
    },
  ];
}

const FINDERS = [unread, virtualListeners, foldedHosts, missingConditions];

function* acrossNamespaces({ db, runs }: Survey): Iterable<Finding> {
  for (const { filter, patch, applied } of runs) {
    if (!filter.spec.workloadSelector?.labels || filter.metadata.namespace !== rootNamespace(db)) continue;
    const namespaces = unique(applied.flatMap(({ proxies }) => proxies.map(({ namespace }) => namespace)));
    if (namespaces.length < 2) continue;
    yield {
      object: patch.object,
      path: ['spec', 'workloadSelector'],
      severity: 'info',
      message: `${patch.object} is in the root namespace, so its selector reaches pods in ${listOf(namespaces)}`,
      help: 'if it is for one of them, move it there',
    };
  }
}

export const widerThanMatch: Rule = {
  code: 'wider-than-match',
  severity: 'warning',
  explanation: `A patch applies to more than its match suggests. Istio does not read conditions below the level that is
    patched, nor a port for a sidecar's listener filters. Gateway hosts with the same routes share one virtual host. A
    patch without a context applies in both directions, and a REMOVE without conditions removes everything.`,
  *check(survey) {
    for (const run of survey.runs.filter(({ applied }) => applied.length)) {
      const reaches = FINDERS.flatMap((find) => find(survey, run));
      for (const { at, why, help, severity = 'warning' } of reaches) {
        const place = atPatch(run.patch, ...at);
        const message = `${titleOf(run.patch)} reaches further than its match suggests, on ${proxiesOf(run.applied)}: ${why}`;
        yield { ...place, severity, message, help, replaces: under(place.path, 'no-effect') };
      }
    }
    yield* acrossNamespaces(survey);
  },
};
