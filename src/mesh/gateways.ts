import { field, from } from '../base/origin.ts';
import type { Server } from '../lower/ingress/lowered.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import { isHttp, parseProtocol } from './protocol.ts';
import type { Protocol } from './service.ts';

export interface GatewayServer {
  /** `namespace/name`. */
  readonly gateway: string;
  /** Its hosts are `host` or `namespace/host`. */
  readonly spec: Server;
  readonly protocol: Protocol;
  /** The port that Envoy listens on: the Service's target port for the server's. */
  readonly port: number;
  /** For a server that speaks HTTP, with or without TLS. */
  readonly routeName?: string;
}

/** The servers that one gateway serves, after their conflicts are settled. */
export interface GatewayLayout {
  /** Plain HTTP servers of one group share a filter chain. */
  readonly groups: readonly (readonly [GatewayServer, ...GatewayServer[]])[];
  readonly routes: ReadonlyMap<string, readonly GatewayServer[]>;
}

/** An absent mode is PASSTHROUGH. */
export function passesTlsThrough({ tls }: Server): boolean {
  return tls !== undefined && (tls.mode === undefined || tls.mode === 'AUTO_PASSTHROUGH');
}

/** Hands out each name once for each address, all of a request's names or none. */
export class NameClaims {
  readonly #binds = new Map<string, string | undefined>();

  claim({ port, spec }: GatewayServer, names: readonly string[]): boolean {
    const keys = names.map((name) => `${port} ${name}`);
    if (keys.some((key) => this.#binds.has(key) && this.#binds.get(key) === spec.bind)) return false;
    for (const key of keys) this.#binds.set(key, spec.bind);
    return true;
  }
}

function normalizeHosts(hosts: readonly string[], namespace: string): readonly string[] {
  if (hosts.includes('*/*')) return ['*'];
  return hosts.map((host) => host.replace(/^\*\//, '').replace(/^\.\//, `${namespace}/`));
}

export function serversOf(
  { metadata, spec }: ResourceOf<'Gateway'>,
  listenerPort: (serverPort: number) => { readonly port: number },
): GatewayServer[] {
  const { name, namespace } = metadata;
  return (spec.servers ?? []).map((server: Server) => {
    const listening = listenerPort(server.port?.number ?? 0);
    const protocol = parseProtocol(server.port?.protocol ?? '');
    const routeName = isHttp(protocol)
      ? `http.${listening.port}`
      : protocol === 'HTTPS' && !passesTlsThrough(server)
        ? (server.sharedRoute ?? `https.${server.port?.number}.${server.port?.name ?? ''}.${name}.${namespace}`)
        : undefined;
    return from([field(server, 'port', 'bind'), field(spec, 'selector')], {
      gateway: `${namespace}/${name}`,
      spec: { ...server, hosts: normalizeHosts(server.hosts ?? [], namespace) },
      protocol,
      ...listening,
      routeName: routeName && server.bind ? `${routeName}.${server.bind}` : routeName,
    });
  });
}

/** Earlier servers win: a later one is dropped if it repeats a TLS host or cannot share a plaintext port. */
export function settleServers(servers: readonly GatewayServer[]): GatewayLayout {
  const groups = new Map<string, [GatewayServer, ...GatewayServer[]]>();
  const routes = new Map<string, GatewayServer[]>();
  const lastPlaintext = new Map<number, GatewayServer>();
  const tlsHosts = new NameClaims();
  const groupKey = ({ port, spec }: GatewayServer): string => `${port} ${spec.port?.protocol} ${spec.bind}`;

  for (const server of servers) {
    const { spec, port, protocol, routeName } = server;
    if (spec.tls && !tlsHosts.claim(server, spec.hosts ?? [])) continue;
    const holder = lastPlaintext.get(port);
    const sharesChain = holder !== undefined && holder.spec.bind === spec.bind;
    if (sharesChain && !(isHttp(protocol) && isHttp(holder.protocol))) continue;
    if (!holder && !isHttp(protocol) && routeName && routes.has(routeName) && !spec.sharedRoute) continue;

    const key = groupKey(sharesChain ? holder : server);
    const group = groups.get(key);
    if (group) group.push(server);
    else groups.set(key, [server]);
    if (!group && (!spec.tls || isHttp(protocol))) lastPlaintext.set(port, server);
    if (!routeName) continue;
    const routed = group && routes.get(routeName);
    if (routed) routed.push(server);
    else routes.set(routeName, [server]);
  }
  return { groups: [...groups.values()], routes };
}
