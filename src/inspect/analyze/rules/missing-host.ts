import { groupBy } from '../../../base/collections.ts';
import type { Database } from '../../../base/database.ts';
import { formatPath } from '../../../base/diagnostic.ts';
import { hostOf } from '../../../mesh/destination-rules.ts';
import { hostsOverlap, isWildcard, serviceHost } from '../../../mesh/host.ts';
import { objects } from '../../../mesh/objects.ts';
import { servicesWithHost } from '../../../mesh/services.ts';
import { MESH_GATEWAY, virtualService } from '../../../mesh/virtual-services.ts';
import { idOf } from '../../../resources/kinds.ts';
import { nearest } from '../../../resources/nearest.ts';
import { whyHidden } from '../clusters.ts';
import { deadEnds, failureOf, writtenDestinations } from '../destinations.ts';
import type { Finding, Rule } from '../rule.ts';
import type { Survey } from '../survey.ts';
import { listOf } from '../words.ts';

const allHosts = (db: Database): string[] => [
  ...objects('Service')
    .all(db)
    .map(({ metadata }) => serviceHost(metadata.name, metadata.namespace)),
  ...objects('ServiceEntry')
    .all(db)
    .flatMap(({ spec }) => spec.hosts ?? []),
];

/** Hosts share a long ending, so each label is compared by itself. */
function slipFor(host: string, hosts: readonly string[]): string | undefined {
  const labels = host.split('.');
  const alike = hosts.filter((each) => {
    const others = each.split('.');
    return (
      others.length === labels.length &&
      others.every((label, at) => label === labels[at] || nearest(labels[at] ?? '', [label]))
    );
  });
  return nearest(host, alike);
}

function absent(
  hosts: readonly string[],
  written: string,
  host: string,
): { what: string; help: string; isSlip: boolean } {
  const [name = ''] = host.split('.');
  const meant =
    hosts.find((each) => each.startsWith(`${written}.`)) ??
    slipFor(host, hosts) ??
    hosts.find((each) => each.startsWith(`${name}.`));
  const neighbours = hosts.filter((each) => each.endsWith(host.slice(name.length)));
  const known = listOf([...(meant ? [meant] : []), ...neighbours, ...hosts]);
  return {
    isSlip: meant !== undefined,
    what: `${written}${written === host ? '' : `, which here means ${host}`}, and no Service or ServiceEntry has that host${known && `; there are ${known}`}`,
    help: meant
      ? `write the host as ${meant}, or add a Service or ServiceEntry for ${host}`
      : `name a host that exists, or add a Service or ServiceEntry for ${host}`,
  };
}

function* inDestinations(survey: Survey, hosts: readonly string[]): Iterable<Finding> {
  const { db } = survey;
  const ends = groupBy(deadEnds(survey), ({ object, path }) => `${object} ${path}`);
  for (const written of writtenDestinations(survey)) {
    const { object, path, destination, host } = written;
    const start = `${formatPath(path)} of ${object} names`;
    const place = { object, path: [...path, 'host'], cause: `destination ${path}` };
    const [end] = ends.get(`${object} ${path}`) ?? [];
    // A patch may have added the cluster.
    const isRouted =
      !end &&
      survey.runs.some(({ patch }) => patch.applyTo === 'CLUSTER' && String(patch.value.name).endsWith(`|${host}`));
    const target = end?.cluster.host ?? host;
    if (!servicesWithHost(db, target).length && !isRouted) {
      const { what, help } = absent(hosts, target === host ? (destination.host ?? '') : target, target);
      yield {
        ...place,
        message: `${start} ${target === host ? '' : `${host}, an ExternalName for `}${what}. So ${failureOf(written)}`,
        help,
      };
    }
    for (const { view } of ends.get(`${object} ${path}`) ?? []) {
      const hidden = whyHidden(db, view, target);
      if (hidden)
        yield {
          ...place,
          message: `${start} ${host}, which ${view.proxy.id} does not see, because ${hidden.why}. So ${failureOf(written)}`,
          help: hidden.help,
        };
    }
  }
}

function* inSubjects({ db }: Survey, hosts: readonly string[]): Iterable<Finding> {
  const exact = new Set(hosts);
  const wildcards = hosts.filter(isWildcard);
  const exists = (host: string): boolean =>
    exact.has(host) || (isWildcard(host) ? hosts : wildcards).some((each) => hostsOverlap(each, host));
  for (const rule of objects('DestinationRule').all(db)) {
    if (isWildcard(hostOf(rule)) || exists(hostOf(rule))) continue;
    const { what, help, isSlip } = absent(hosts, rule.spec.host ?? '', hostOf(rule));
    yield {
      object: idOf(rule),
      path: ['spec', 'host'],
      // A rule for a service that is not deployed harms nothing.
      severity: isSlip ? 'warning' : 'info',
      message: `${idOf(rule)} applies to nothing: it is for ${what}`,
      help,
    };
  }
  for (const resource of objects('VirtualService').all(db)) {
    const routes = virtualService(db, idOf(resource));
    // Other hosts may be public names, which need no service.
    const [host] = routes?.hosts ?? [];
    if (!routes || !host || routes.gateways.some((each) => each !== MESH_GATEWAY) || routes.hosts.some(exists))
      continue;
    const written = resource.spec.hosts?.[0] ?? '';
    if (!host.endsWith('.svc.cluster.local') && !hosts.some((each) => each.startsWith(`${written}.`))) continue;
    const { what, help } = absent(hosts, written, host);
    yield {
      object: routes.id,
      path: ['spec', 'hosts', 0],
      severity: 'warning',
      message: `${routes.id} routes no service's traffic: it is for ${what}`,
      help,
    };
  }
}

export const missingHost: Rule = {
  code: 'missing-host',
  severity: 'error',
  explanation: `A route's destination, a DestinationRule or a VirtualService names a host that no Service or ServiceEntry
    has, or that the proxy does not see. A name without dots means a Service in the object's own namespace, and a name
    with dots is taken as it is, so NAME.NAMESPACE is not enough. Write the full host.`,
  check(survey) {
    const hosts = allHosts(survey.db);
    return [...inDestinations(survey, hosts), ...inSubjects(survey, hosts)];
  },
};
