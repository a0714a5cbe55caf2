import type { HostPort } from '../../base/address.ts';
import type { Origin } from '../../base/origin.ts';
import { field } from '../../base/origin.ts';
import type { ProxyConfig } from '../../compile/proxy-config.ts';
import type { Envoy, JsonObject } from '../../envoy/types.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import type { HttpRequest } from './request.ts';
import { after, cite, end, type Stage, type Step, type Way } from './way.ts';

/** One TLS session around the bytes. */
export interface TlsLayer {
  readonly sni?: string;
  readonly alpn: readonly string[];
  /** Whose certificate the client shows: its workload's from the mesh's CA, or one of the user's. */
  readonly certificate?: 'mesh' | 'other';
  /** The SPIFFE id in a certificate from the mesh. */
  readonly principal?: string;
  readonly subject?: string;
  /** The names of which the server's certificate must have one. */
  readonly accepts?: readonly Envoy<'envoy.type.matcher.v3.StringMatcher'>[];
}

/** What is on the wire between two parties. */
export interface Flow {
  /** The address of the sender; none from outside the cluster. */
  readonly source?: string;
  /** A host that is a name stands for an address outside the cluster. */
  readonly destination: HostPort;
  /** The outermost first. */
  readonly tls: readonly TlsLayer[];
  /** None for bytes that are not HTTP. */
  readonly request?: HttpRequest;
  /** What the client gets if the connection fails: 503 once a proxy on the way speaks HTTP, and until then nothing. */
  readonly failure: 0 | 503;
}

/** A flow inside one proxy. */
export interface Hop extends Flow {
  readonly proxy: ProxyIdentity;
  readonly config: ProxyConfig;
  /** The proxy's own SPIFFE id. */
  readonly principal: string;
  /** Of its certificate, if that is known. */
  readonly subject?: string;
  /** The TLS session that ended here. */
  readonly terminated?: TlsLayer;
  /** The server name that a listener filter read. */
  readonly sni?: string;
  /** The client's address, as far as the connection manager trusts `x-forwarded-for`. */
  readonly remote?: string;
  /** The connection's dynamic metadata, by filter name. */
  readonly metadata?: JsonObject;
  /** In seconds since 1970. */
  readonly now: number;
  /** The cluster that a network filter chose for the TCP proxy. */
  readonly cluster?: string;
  /** A filter has mutual TLS announce the HTTP version to the next proxy. */
  readonly announcesHttp?: boolean;
  /** Whether the input lacks the Secret behind an SDS name. */
  lacksSecret(name: string): boolean;
  /** Carries on with connections that leave the proxy, each for its share of the requests. */
  send(flows: readonly Sent[]): Way;
}

export interface Sent {
  readonly flow: Flow;
  readonly weight: number;
  /** Of its endpoint. */
  readonly origins?: readonly Origin[];
}

export function step(hop: Hop, stage: Stage, message: string, origins?: readonly Origin[], mark?: Step['mark']): Step {
  return { proxy: hop.proxy.id, stage, message, origins, mark };
}

/** The proxy answers by itself. */
export function reply(
  hop: Hop,
  status: number,
  stage: Stage,
  reason: string,
  origins?: readonly Origin[],
  location?: string,
): Way {
  return after([step(hop, stage, reason, origins)], end({ status, reason, location }));
}

/** The proxy closes the connection, or fails to make one. */
export function close(hop: Hop, stage: Stage, reason: string, origins?: readonly Origin[]): Way {
  return reply(hop, hop.failure, stage, reason, origins);
}

export function findNamed<Resource extends { readonly name?: string }>(
  parts: readonly (readonly Resource[])[],
  name: string | undefined,
): Resource | undefined {
  return parts.flat().find((resource) => resource.name === name);
}

/** A step for each of these fields that is set. */
export function notEvaluated<Holder extends object>(
  hop: Hop,
  stage: Stage,
  holder: Holder,
  names: readonly (keyof Holder & string)[],
): Step[] {
  return names
    .filter((name) => holder[name])
    .map((name) =>
      step(hop, stage, `${name} is not evaluated, and may change the result`, cite(field(holder, name)), 'uncertain'),
    );
}
