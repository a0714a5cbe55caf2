import { groupBy, uniqueBy } from '../../../base/collections.ts';
import type { Database } from '../../../base/database.ts';
import type { FieldPath } from '../../../base/diagnostic.ts';
import { objects } from '../../../mesh/objects.ts';
import { isHttp, isTcp, isTls } from '../../../mesh/protocol.ts';
import type { Service, ServicePort } from '../../../mesh/service.ts';
import { addressesOf } from '../../../view/client.ts';
import { inboundViewOf } from '../../../view/listener/inbound.ts';
import { outboundListeners, outboundViewOf } from '../../../view/listener/outbound.ts';
import type { ResolvedProxy } from '../../../view/proxy.ts';
import { scopeServices } from '../../../view/scope.ts';
import type { Finding, Rule } from '../rule.ts';
import type { Survey } from '../survey.ts';

interface Use {
  readonly service: Service;
  readonly port: ServicePort;
}

/** FTP, SSH, SMTP, POP3, IMAP and MySQL, whose clients wait for the server to speak. */
const SERVER_FIRST = new Set([21, 22, 25, 110, 143, 587, 3306]);

function placeOf(db: Database, { service: { object }, port }: Use): { object: string; path: FieldPath } {
  const numbers =
    objects('Service')
      .get(db, object)
      ?.spec.ports?.map((each) => each.port) ??
    objects('ServiceEntry')
      .get(db, object)
      ?.spec.ports?.map(({ number }) => number);
  return { object, path: ['spec', 'ports', numbers?.indexOf(port.port) ?? 0] };
}

const describe = ({ service, port }: Use): string =>
  `${service.object} (port "${port.name}", ${port.protocol === 'AUTO' ? 'detected' : port.protocol})`;

/** A pod's port has one protocol, which the oldest Service decides. */
function* inbound({ db, proxies }: Survey): Iterable<Finding> {
  for (const proxy of proxies) {
    if (proxy.role !== 'sidecar' || proxy.targets.length < 2 || proxy.sidecar?.spec.ingress) continue;
    for (const { served } of inboundViewOf(db, proxy).ports) {
      const rivals = proxy.targets.filter(
        ({ targetPort, port }) => targetPort === served?.targetPort && port.protocol !== 'UDP',
      );
      const winner = rivals.find(
        ({ service, port }) => service.host === served?.service.host && port.port === served.port.port,
      );
      if (!winner || winner.port.protocol === 'AUTO') continue;
      for (const loser of rivals) {
        if (loser.port.protocol === 'AUTO' || isHttp(loser.port.protocol) === isHttp(winner.port.protocol)) continue;
        yield {
          ...placeOf(db, loser),
          message: `${describe(loser)} and the older ${describe(winner)} both send to port ${winner.targetPort} of ${proxy.id}, so its sidecar treats that port as ${winner.port.protocol}: ${isHttp(winner.port.protocol) ? 'what is not HTTP fails' : 'HTTP filters, policies and metrics do not apply'}`,
          help: `give both ports the same protocol, by name or appProtocol, in ${winner.service.object} and ${loser.service.object}`,
        };
      }
    }
  }
}

type Listener = ReturnType<typeof outboundListeners>[number];

function* onSharedListener(
  db: Database,
  proxy: ResolvedProxy,
  { addresses, port, chains }: Listener,
  all: readonly Use[],
): Iterable<Finding> {
  const name = `${addresses[0]}_${port}`;
  const http = all.find((use) => isHttp(use.port.protocol));
  const streams = all.filter(
    ({ service, port: { protocol } }) =>
      service.registry === 'entry' &&
      isTcp(protocol) &&
      !isTls(protocol) &&
      !addressesOf(db, proxy.client, service).length,
  );
  const taker = chains.flatMap((chain) =>
    'forward' in chain && !chain.serverNames && !chain.ranges && 'cluster' in chain.forward.to
      ? chain.forward.to.cluster.host
      : [],
  )[0];
  const winner = streams.find(({ service }) => service.host === taker);
  const detects = chains.some((chain) => 'routeName' in chain);
  const shared = `on ${proxy.id} they share the listener ${name}`;
  const separate = (use: Use): string =>
    `give ${use.service.object} spec.addresses, so that it gets a listener of its own, or move one of them to another port`;
  for (const use of streams) {
    if (winner && winner.service.object !== use.service.object) {
      yield {
        ...placeOf(db, use),
        message: `${describe(use)} and ${describe(winner)} have no addresses, so ${shared}, and all its connections go to ${taker}`,
        help: separate(use),
      };
    } else if (http && detects) {
      yield {
        ...placeOf(db, use),
        message: `${describe(http)} changes the protocol of port ${port} for ${describe(use)}: ${shared}, which now waits to detect HTTP, so a client that waits for the server hangs, and plain HTTP is routed by its Host`,
        help: separate(use),
      };
    }
  }
  if (http && winner && !detects) {
    yield {
      ...placeOf(db, http),
      message: `${describe(http)} is not treated as HTTP: ${describe(winner)} came first, and ${shared}, so its connections go to ${taker}`,
      help: separate(winner),
    };
  } else if (http?.service.registry === 'kubernetes' && !streams.length && (SERVER_FIRST.has(port) || port === 443)) {
    yield {
      ...placeOf(db, http),
      message: `${describe(http)} makes port ${port} an HTTP port for other pods, such as ${proxy.id}: their sidecars get the listener ${name}, which takes connections to any outside host on that port and waits to detect HTTP. ${port === 443 ? 'If the service itself speaks TLS, its routes and policies are bypassed too' : 'A client that waits for the server to speak hangs'}`,
      help: `name the port for what it speaks, such as ${port === 443 ? 'https or tls' : 'tcp'}, or serve HTTP on another Service port`,
    };
  }
}

/** Only these can conflict on a shared listener. Most meshes have few, and then most of each scope is passed over. */
function contestedPorts(db: Database): Set<number | undefined> {
  const ofEntries = objects('ServiceEntry')
    .all(db)
    .flatMap(({ spec }) => spec.ports?.map(({ number }) => number) ?? []);
  const ofServices = objects('Service')
    .all(db)
    .flatMap(({ spec }) => spec.ports?.map(({ port }) => port) ?? []);
  return new Set([...ofEntries, ...ofServices.filter((port) => SERVER_FIRST.has(port) || port === 443)]);
}

/** All HTTP ports of one number, and the services without an address, share one listener on every sidecar. */
function* outbound({ db, views }: Survey): Iterable<Finding> {
  const contested = contestedPorts(db);
  if (!contested.size) return;
  const sidecars = views.map(({ proxy }) => proxy).filter(({ role }) => role === 'sidecar');
  for (const proxy of uniqueBy(sidecars, ({ client }) => client)) {
    const uses: Use[] = [];
    for (const service of scopeServices(db, proxy.scope))
      for (const port of service.ports) if (contested.has(port.port)) uses.push({ service, port });
    const byPort = groupBy(uses, ({ port }) => port.port);
    const view = outboundViewOf(db, proxy);
    for (const listener of outboundListeners(db, view)) {
      if (listener.addresses[0] !== view.limits.wildcard) continue;
      yield* onSharedListener(db, proxy, listener, byPort.get(listener.port) ?? []);
    }
  }
}

export const protocolConflict: Rule = {
  code: 'protocol-conflict',
  severity: 'warning',
  explanation: `One service changes a port's protocol for other traffic. A pod's port has one protocol, which the oldest
    Service that sends to it decides. On every sidecar, all HTTP ports of one number share a listener with the
    ServiceEntries that have no address, and with outside hosts. Declare the same protocol, give the entry an address, or
    use another port.`,
  check: (survey) => [...inbound(survey), ...outbound(survey)],
};
