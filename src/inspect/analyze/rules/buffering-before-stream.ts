import type { Database } from '../../../base/database.ts';
import type { HttpFilter } from '../../../envoy/types.ts';
import { parseClusterName } from '../../../generate/cluster-name.ts';
import { objects } from '../../../mesh/objects.ts';
import { servicesWithHost } from '../../../mesh/services.ts';
import { readsWholeBody, scriptsIn } from '../lua.ts';
import { addedFilters, type Manager, managersOf } from '../managers.ts';
import { messagesInConfig, ofType } from '../messages.ts';
import type { Rule } from '../rule.ts';
import { atValue } from '../survey.ts';
import type { View } from '../views.ts';
import { titleOf } from '../words.ts';

const BUFFER = 'the buffer filter';
const AUTHORIZER = 'with_request_body';
const STREAMING_NAME = /(^|[^a-z])(grpc|wss?|websockets?|sse|streams?|streaming)([^a-z]|$)/i;
/** ext_authz lets upgrades pass, and never waits for a response. */
const REQUEST_STREAM_NAME = /(^|[^a-z])(grpc|streams?|streaming)([^a-z]|$)/i;

/** What makes a filter wait for the end of a body. */
function whyBuffers({ typedConfig }: HttpFilter): string | undefined {
  const messages = typedConfig ? messagesInConfig(typedConfig) : [];
  if (ofType(messages, 'envoy.extensions.filters.http.buffer.v3.Buffer').length) return BUFFER;
  if (ofType(messages, 'envoy.extensions.filters.http.ext_authz.v3.BufferSettings').length) return AUTHORIZER;
  const modes = ofType(messages, 'envoy.extensions.filters.http.ext_proc.v3.ProcessingMode');
  if (modes.some(({ value }) => [value.requestBodyMode, value.responseBodyMode].includes('BUFFERED')))
    return 'a BUFFERED body mode';
  // Behind a condition, a script may well spare streams.
  return scriptsIn(messages).some(({ calls }) => calls.some((call) => readsWholeBody(call) && !call.isGuarded))
    ? 'body() in its Lua'
    : undefined;
}

/** A route behind the filter that says that it carries upgrades or streams. */
function streamBehind(
  db: Database,
  { proxy }: View,
  { routes, listener }: Manager,
  filter: string,
  why: string,
): string | undefined {
  const names = why === AUTHORIZER ? REQUEST_STREAM_NAME : STREAMING_NAME;
  const isSpared = (holder: { readonly typedPerFilterConfig?: object }): boolean =>
    filter in (holder.typedPerFilterConfig ?? {});
  const hosts = routes && !isSpared(routes) ? (routes.virtualHosts ?? []).filter((host) => !isSpared(host)) : [];
  for (const route of hosts.flatMap((host) => host.routes ?? []).filter((each) => each.route && !isSpared(each))) {
    const upgrade =
      why !== AUTHORIZER && route.route?.upgradeConfigs?.find(({ enabled }) => enabled !== false)?.upgradeType;
    const label = [route.name, route.match?.prefix ?? route.match?.path].find((text) => text && names.test(text));
    if (upgrade || label)
      return upgrade ? `the ${upgrade} upgrades of the route "${route.name ?? ''}"` : `the route "${label}"`;
    const { host = '', port: number } =
      parseClusterName(route.route?.cluster ?? route.route?.weightedClusters?.clusters?.[0]?.name ?? '') ?? {};
    const targets =
      listener === 'virtualInbound'
        ? proxy.targets.filter(({ targetPort }) => targetPort === number)
        : servicesWithHost(db, host).flatMap((service) =>
            service.ports.flatMap((port) => (port.port === number ? { service, port } : [])),
          );
    for (const { service, port } of targets) {
      const declared = objects('Service')
        .get(db, service.object)
        ?.spec.ports?.find((each) => each.port === port.port)?.appProtocol;
      if (names.test(`${port.protocol} ${port.name} ${declared}`))
        return `the ${port.protocol} port "${port.name}" of ${service.object}`;
    }
  }
  return undefined;
}

/** Istio lets every route upgrade to a WebSocket, through the same filters. */
function anyWebSocket({ config, routes }: Manager, filter: string): string | undefined {
  const allowed = config.upgradeConfigs?.some(({ enabled, filters }) => enabled !== false && !filters);
  const holders = [routes, ...(routes?.virtualHosts ?? []).flatMap((host) => [host, ...(host.routes ?? [])])];
  const hasExceptions = holders.some((each) => each?.typedPerFilterConfig?.[filter]);
  return allowed && !hasExceptions ? 'WebSocket upgrades, which Istio allows on every route' : undefined;
}

export const bufferingBeforeStream: Rule = {
  code: 'buffering-before-stream',
  severity: 'warning',
  explanation: `A filter waits for a whole body in front of upgrades or streams, whose body does not end. A WebSocket
    handshake or a gRPC stream then hangs, or fails at the buffer's limit. The buffer filter is always reported; ext_authz,
    ext_proc and Lua are where a route or a port is named for WebSocket, gRPC or streaming. Disable the filter on those
    routes.`,
  *check({ db, views }) {
    for (const view of views.filter(({ draft }) =>
      draft.selection.patches.some(({ applyTo, value }) => applyTo === 'HTTP_FILTER' && whyBuffers(value)),
    )) {
      const managers = managersOf(view);
      for (const manager of managers) {
        for (const { filter, patch } of addedFilters(view, manager)) {
          const { name = '', disabled } = filter;
          const why = disabled ? undefined : whyBuffers(filter);
          const isGeneral = why === BUFFER && !managers.some((each) => !anyWebSocket(each, name));
          const victim =
            why && (streamBehind(db, view, manager, name, why) ?? (isGeneral && anyWebSocket(manager, name)));
          if (!victim) continue;
          yield {
            ...atValue(patch, []),
            message: `${titleOf(patch)}: "${name}" buffers whole bodies (${why}) in front of ${victim}, on "${manager.listener}" of ${view.proxy.id}. An upgrade or a stream has no end to wait for, so it hangs or fails`,
            help: `disable it on those routes: MERGE typed_per_filter_config: {"${name}": {"@type": "type.googleapis.com/envoy.config.route.v3.FilterConfig", disabled: true}} into each HTTP_ROUTE; or set disabled: true on the filter, and turn it on per route`,
          };
        }
      }
    }
  },
};
