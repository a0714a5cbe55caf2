import type { Database } from '../../../base/database.ts';
import { objects } from '../../../mesh/objects.ts';
import { isTcp } from '../../../mesh/protocol.ts';
import type { Service, ServicePort } from '../../../mesh/service.ts';
import { MANAGER_NAME } from '../../../patch/filters.ts';
import { isRoutePatch } from '../../../patch/kinds.ts';
import { gatewayServers } from '../../../view/gateway.ts';
import type { Patch } from '../../../view/patch.ts';
import { scopeServices } from '../../../view/scope.ts';
import { atMiss, totalMisses } from '../misses.ts';
import type { Finding, Rule } from '../rule.ts';
import type { Survey } from '../survey.ts';
import type { View } from '../views.ts';
import { titleOf } from '../words.ts';

/** Why a port is not HTTP, and how to make it so. */
interface Opaque {
  readonly why: string;
  readonly help: string;
  readonly isDetected?: boolean;
}

const needsHttp = (patch: Patch): boolean =>
  patch.applyTo === 'HTTP_FILTER' ||
  isRoutePatch(patch) ||
  (patch.applyTo === 'NETWORK_FILTER' && patch.match.listener?.filterChain?.filter?.name === MANAGER_NAME);

function portIn({ match: { listener, routeConfiguration: routes } }: Patch): number | undefined {
  const name = listener?.name ?? routes?.vhost?.name ?? routes?.name ?? '';
  return (
    listener?.portNumber ??
    listener?.filterChain?.destinationPort ??
    routes?.portNumber ??
    (Number(/(?<!\d)\d+(?=\|*$)/.exec(name)?.[0]) || undefined)
  );
}

function ofService(db: Database, { object, registry }: Service, { name, port, protocol }: ServicePort): Opaque {
  const declared = objects('Service')
    .get(db, object)
    ?.spec.ports?.find((each) => each.port === port)?.appProtocol;
  const start = `port ${port} of ${object} is ${protocol}`;
  if (registry === 'entry')
    return { why: start, help: `if it speaks plain HTTP, set that port's protocol to HTTP in ${object}` };
  if (declared)
    return {
      why: `${start}, because its appProtocol is "${declared}"`,
      help: `if it speaks plain HTTP, set appProtocol: http on that port of ${object}`,
    };
  if (protocol === 'AUTO')
    return {
      isDetected: true,
      why: `port ${port} of ${object} is not declared HTTP, because its name "${name}" gives no protocol, so its routes are named HOST:PORT and have no port number`,
      help: `rename the port in ${object} to "http${name && `-${name}`}", or set appProtocol: http`,
    };
  const byName = name.toLowerCase().startsWith(protocol.toLowerCase());
  return {
    why: `${start}, because ${byName ? `it is named "${name}"` : `its name "${name}" gives no protocol and port ${port} is never detected`}`,
    help: `if it speaks plain HTTP, rename the port in ${object} to "http${name.replace(byName ? /^[^-]*/ : /^(?=.)/, byName ? '' : '-')}", or set appProtocol: http`,
  };
}

/** Something only if the patch could mean some ports of this proxy, and none of them is HTTP. */
function opaquePort(db: Database, { proxy }: View, patch: Patch): Opaque | undefined {
  const wanted = portIn(patch);
  const fits = (...ports: (number | undefined)[]): boolean => wanted === undefined || ports.includes(wanted);
  if (proxy.role === 'gateway') {
    const servers = gatewayServers(db, proxy).filter(({ port, spec }) => fits(port, spec.port?.number));
    const [server] = servers;
    if (!server || servers.some(({ routeName }) => routeName)) return undefined;
    return {
      why: `the server on port ${server.spec.port?.number} of Gateway/${server.gateway} is ${server.protocol}${server.spec.tls && !server.spec.tls.mode ? ' in PASSTHROUGH mode' : ''}`,
      help: `in Gateway/${server.gateway}, set its protocol to HTTP, or to HTTPS with TLS ending at the gateway; or use a NETWORK_FILTER`,
    };
  }
  const host = patch.match.routeConfiguration?.vhost?.name?.split(':')[0];
  const own = proxy.targets.filter(({ targetPort, port }) => fits(targetPort, port.port));
  const ports =
    patch.match.context === 'SIDECAR_INBOUND' || (!patch.match.context && own.length)
      ? own
      : scopeServices(db, proxy.scope)
          .filter((service) => service.host === (host ?? service.host))
          .flatMap((service) => service.ports.flatMap((port) => (port.port === wanted ? { service, port } : [])));
  const [first] = ports;
  const hidesPort = ports !== own && patch.match.routeConfiguration?.portNumber !== undefined;
  return first && ports.every(({ port }) => isTcp(port.protocol) || (hidesPort && port.protocol === 'AUTO'))
    ? ofService(db, first.service, first.port)
    : undefined;
}

/** Such a patch does apply, but only to the chains for ports that no Service names. */
function* onlyCatchAll({ db, runs }: Survey): Iterable<Finding> {
  for (const { filter, patch, applied } of runs) {
    if (
      !needsHttp(patch) ||
      patch.match.context !== 'SIDECAR_INBOUND' ||
      portIn(patch) ||
      !filter.spec.workloadSelector
    )
      continue;
    const opaque = applied.map((view) => opaquePort(db, view, patch));
    const [first] = opaque;
    if (!first || !opaque.every(Boolean)) continue;
    yield {
      ...atMiss(patch, 'applyTo'),
      message: `${titleOf(patch)} sees no request to ${applied[0]?.proxy.id}, which has no HTTP port: ${first.why}. It lands only on the chains for undeclared ports`,
      help: first.help,
    };
  }
}

export const portNotHttp: Rule = {
  code: 'port-not-http',
  severity: 'warning',
  explanation: `A patch of HTTP filters or routes is for a port that the mesh treats as TCP or TLS, where there are
    neither. A Service port's protocol comes from its appProtocol, or else from the start of its name, such as tcp- or
    https-. If the port speaks plain HTTP, name it http or http-SUFFIX.`,
  *check(survey) {
    for (const { patch, condition, wanted, views } of totalMisses(survey)) {
      if (!needsHttp(patch) || condition === 'context' || condition.startsWith('proxy.')) continue;
      if (condition.endsWith('subFilter.name') || (condition.endsWith('filter.name') && wanted !== MANAGER_NAME))
        continue;
      for (const view of views) {
        const opaque = opaquePort(survey.db, view, patch);
        if (!opaque) continue;
        yield {
          ...atMiss(patch, condition),
          message: `${titleOf(patch)} matches nothing on ${view.proxy.id}: ${opaque.why}${opaque.isDetected ? '' : '. Such a port has a tcp_proxy, and no HTTP connection manager, HTTP filters or routes'}`,
          help: opaque.help,
        };
        break;
      }
    }
    yield* onlyCatchAll(survey);
  },
};
