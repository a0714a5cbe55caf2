import { formatPath } from '../../../base/diagnostic.ts';
import { hostOf } from '../../../mesh/destination-rules.ts';
import { isWildcard } from '../../../mesh/host.ts';
import { objects } from '../../../mesh/objects.ts';
import { definitionsOf, servicesWithHost } from '../../../mesh/services.ts';
import { MESH_GATEWAY, virtualService } from '../../../mesh/virtual-services.ts';
import { idOf } from '../../../resources/kinds.ts';
import { deadEnds, failureOf, writtenDestinations } from '../destinations.ts';
import type { Finding, Rule } from '../rule.ts';
import type { Survey } from '../survey.ts';
import { listOf } from '../words.ts';

function* inDestinations(survey: Survey): Iterable<Finding> {
  const { db } = survey;
  const explicit = writtenDestinations(survey).map((written) => ({
    written,
    host: written.host,
    port: written.destination.port?.number,
    proxy: '',
  }));
  const implied = deadEnds(survey).map((written) => ({
    written,
    host: written.cluster.host,
    port: written.cluster.port,
    proxy: written.view.proxy.id,
  }));
  for (const { written, host, port, proxy } of [...explicit, ...implied]) {
    const services = servicesWithHost(db, host).filter(({ resolution }) => resolution !== 'alias');
    const ports = services.flatMap((service) => service.ports.map((each) => each.port));
    if (!port || !services[0] || ports.includes(port)) continue;
    const { object, path, destination } = written;
    const front = objects('Service')
      .get(db, services[0].object)
      ?.spec.ports?.find(({ targetPort }) => targetPort === port)?.port;
    const how = destination.port
      ? `names port ${port}${front ? ', a target port,' : ''} of ${host}`
      : `names no port, so ${proxy} sends what arrives on port ${port} to port ${port} of ${host}`;
    yield {
      object,
      path: destination.port ? [...path, 'port', 'number'] : path,
      cause: `destination ${path}`,
      message: `${formatPath(path)} of ${object} ${how}, but ${services[0].object} has only ${listOf(ports)}. So ${failureOf(written)}`,
      help: `set the destination's port.number to ${front ?? (ports.length > 1 ? `one of ${listOf(ports)}` : ports[0])}`,
    };
  }
}

/** At a gateway, a match's port is that of a Gateway's server. */
function* inMatches({ db }: Survey): Iterable<Finding> {
  for (const resource of objects('VirtualService').all(db)) {
    const gateways = (resource.spec.gateways && virtualService(db, idOf(resource))?.gateways) ?? [];
    const servers = gateways.flatMap((name) => objects('Gateway').get(db, `Gateway/${name}`)?.spec.servers ?? []);
    if (!servers.length || gateways.includes(MESH_GATEWAY)) continue;
    const ports = servers.map(({ port }) => port?.number ?? 0);
    for (const list of ['http', 'tcp', 'tls'] as const) {
      for (const [rule, { match = [] }] of (resource.spec[list] ?? []).entries()) {
        for (const [at, { port }] of match.entries()) {
          if (!port || ports.includes(port)) continue;
          yield {
            object: idOf(resource),
            path: ['spec', list, rule, 'match', at, 'port'],
            severity: 'warning',
            message: `${list}[${rule}] of ${idOf(resource)} matches port ${port}, but the servers of ${listOf(gateways)} are on ${listOf(ports)}, so it never applies`,
            help: `match the server's port number (${listOf(ports)}), not the target port, or remove the condition`,
          };
        }
      }
    }
  }
}

function* inRules({ db }: Survey): Iterable<Finding> {
  for (const rule of objects('DestinationRule').all(db)) {
    const ports = definitionsOf(db, hostOf(rule)).flatMap((service) => service.ports.map(({ port }) => port));
    const holders = [
      { policy: rule.spec.trafficPolicy, path: [] },
      ...(rule.spec.subsets ?? []).map(({ trafficPolicy }, at) => ({ policy: trafficPolicy, path: ['subsets', at] })),
    ];
    for (const { policy, path } of ports.length && !isWildcard(hostOf(rule)) ? holders : []) {
      for (const [at, { port }] of (policy?.portLevelSettings ?? []).entries()) {
        if (!port?.number || ports.includes(port.number)) continue;
        yield {
          object: idOf(rule),
          path: ['spec', ...path, 'trafficPolicy', 'portLevelSettings', at, 'port', 'number'],
          severity: 'warning',
          message: `${idOf(rule)} has settings for port ${port.number}, but ${hostOf(rule)} has only ${listOf(ports)}, so they never apply`,
          help: `use the Service port (${listOf(ports)}), not the target port`,
        };
      }
    }
  }
}

export const missingPort: Rule = {
  code: 'missing-port',
  severity: 'error',
  explanation: `A route sends traffic to a port that its destination does not have. A destination's port is the Service
    port, not the target port. Without one, Istio uses the port that the request arrived on, except at a gateway when the
    service has only one. Set destination.port.number to one of the ports that the finding lists. It is a warning where
    a match or a DestinationRule's portLevelSettings names a port that does not exist.`,
  check: (survey) => [...inDestinations(survey), ...inMatches(survey), ...inRules(survey)],
};
