// What happens between proxies: DNS, traffic capture, kube-proxy and the application at the end.

import {
  capturesInbound,
  capturesOutbound,
  INBOUND_LISTENER_PORT,
  OUTBOUND_LISTENER_PORT,
} from '../../adapt/capture.ts';
import { formatHostPort, isLoopback } from '../../base/address.ts';
import { groupBy } from '../../base/collections.ts';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { someOf } from '../../base/words.ts';
import type { Listener } from '../../envoy/types.ts';
import { isIp } from '../../mesh/ip.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import { addressText } from '../diff/item-names.ts';
import { answer, fail, leaveMesh, listed, note, reachApplication } from './endings.ts';
import type { Flow, Hop, Sent } from './hop.ts';
import { enterListener, listenerFor } from './listener.ts';
import type { Call } from './request.ts';
import type { Peer, Surroundings } from './surroundings.ts';
import { after, fork, type Step, type Way } from './way.ts';

/** No sound route crosses this many proxies. */
const MOST_HOPS = 8;
/** Each fork multiplies the ways, so their number is bounded too. */
const MOST_VISITS = 2000;

/** Replicas treat a request alike, so one is compiled for them all. */
function likeness({ id, proxy }: Peer): unknown {
  if (!proxy) return id.slice(id.lastIndexOf('.'));
  const { NAME: _name, INSTANCE_IPS: _ips, WORKLOAD_NAME: _workload, ...metadata } = proxy.metadata;
  return [proxy.namespace, proxy.role, proxy.serviceAccount, proxy.labels, proxy.annotations, proxy.locality, metadata];
}

interface Addressed extends Sent {
  readonly peer: Peer | undefined;
}

const nameOf = ({ flow, peer }: Addressed): string =>
  `${formatHostPort(flow.destination)}${peer ? ` (${peer.id})` : ''}`;

function mannerOf({ tls: [layer] }: Flow): string {
  if (!layer) return 'in plain text';
  const manner = layer.certificate ? 'in mutual TLS' : 'in TLS';
  return layer.sni && layer.certificate !== 'mesh' ? `${manner} for ${layer.sni}` : manner;
}

const bound = (listeners: readonly Listener[]): Listener[] =>
  listeners.filter(({ bindToPort }) => bindToPort !== false);

export class Journey {
  /** What compiling found about the proxies on the way. */
  readonly diagnostics = new Set<Diagnostic>();
  readonly #world: Surroundings;
  readonly #now: number;
  #visits = 0;

  constructor(world: Surroundings, now: number) {
    this.#now = now;
    this.#world = world;
  }

  /** A sidecar's application makes the call. A gateway gets it from outside. */
  start(from: ProxyIdentity, { scheme, target, request }: Call): Way {
    const sni = isIp(target.host) ? undefined : target.host.replace(/\.$/, '');
    const flow: Flow = {
      destination: target,
      tls: scheme === 'https' ? [{ sni, alpn: ['h2', 'http/1.1'] }] : [],
      request,
      failure: 0,
    };
    if (from.role === 'gateway') {
      const destination = { host: from.ips[0] ?? '', port: this.#world.targetPort(from, target.port) };
      const arrival = note(`port ${target.port} of the gateway leads to port ${destination.port} of ${from.id}`);
      return after([arrival], this.#enter({ ...flow, destination }, from, [from.id], 0));
    }
    const hosts = target.host === 'localhost' ? ['127.0.0.1'] : this.#world.lookUp(target.host, from);
    const [first = ''] = hosts;
    const meaning = isIp(first)
      ? `resolves to ${listed(hosts)}`
      : `${first === target.host ? '' : `stands for ${first}, which `}is taken to be outside the cluster`;
    const way = fork(
      hosts,
      () => 1,
      (host) => this.#leavePod({ ...flow, source: from.ips[0], destination: { ...target, host } }, from),
    );
    return after(isIp(target.host) ? [] : [note(`${target.host} ${meaning}`)], way);
  }

  #hop(flow: Flow, proxy: ProxyIdentity, replicas: readonly string[], depth: number, isInbound: boolean): Hop {
    const { config, diagnostics } = this.#world.compile(proxy);
    for (const diagnostic of diagnostics) this.diagnostics.add(diagnostic);
    const staysInPod = ({ flow: { destination } }: Sent): boolean =>
      isLoopback(destination.host) || (isInbound && proxy.ips.includes(destination.host));
    const send = (flows: readonly Sent[]): Way => {
      const own = flows.find(staysInPod);
      return own && flows.every(staysInPod)
        ? reachApplication(own.flow, replicas)
        : this.#send(flows, proxy, depth + 1);
    };
    return {
      ...flow,
      proxy,
      config,
      principal: this.#world.principalOf(proxy),
      subject: this.#world.subjectOf?.(proxy),
      lacksSecret: (name) => this.#world.lacksSecret(proxy, name),
      now: this.#now,
      send,
    };
  }

  #leavePod(flow: Flow, from: ProxyIdentity): Way {
    const hop = this.#hop(flow, from, [from.id], 0, false);
    const listeners = hop.config.listeners.flat();
    const { destination } = flow;
    if (isLoopback(destination.host)) {
      const own = listenerFor(bound(listeners), destination);
      return own ? enterListener(hop, own) : reachApplication(flow, [from.id]);
    }
    const capture =
      capturesOutbound(from, destination) && listenerFor(listeners, { ...destination, port: OUTBOUND_LISTENER_PORT });
    if (capture) return enterListener(hop, listenerFor(listeners, destination) ?? capture);
    return after(
      [note(`the sidecar of ${from.id} does not capture this connection`)],
      this.#send([{ flow, weight: 1 }], from, 1),
    );
  }

  /** Follows names and Services' addresses to those of pods. */
  #resolve(sent: Sent, from: ProxyIdentity, steps: Step[]): Sent[] {
    const { flow, weight } = sent;
    const { host, port } = flow.destination;
    const places = (isIp(host) ? [host] : this.#world.lookUp(host, from)).flatMap((address) => {
      const service = this.#world.behind({ host: address, port });
      if (!service?.endpoints.length) return [{ host: address, port }];
      steps.push(
        note(
          `kube-proxy spreads ${formatHostPort({ host: address, port })} over the pods of the Service ${service.name}`,
          service.origins,
        ),
      );
      return service.endpoints;
    });
    return places.map((destination) => ({ ...sent, flow: { ...flow, destination }, weight: weight / places.length }));
  }

  #send(flows: readonly Sent[], from: ProxyIdentity, depth: number): Way {
    const steps: Step[] = [];
    const resolved = flows
      .flatMap((sent) => this.#resolve(sent, from, steps))
      .map((sent) => ({ ...sent, peer: this.#world.peerAt(sent.flow.destination.host) }));
    const groups = groupBy(resolved, ({ flow, peer }) =>
      JSON.stringify([peer && likeness(peer), flow.destination.port, flow.tls, flow.request]),
    );
    const way = fork(
      [...groups.values()],
      (group) => group.reduce((sum, { weight }) => sum + weight, 0),
      (group) => this.#follow(group, from, depth),
    );
    return after(steps, way);
  }

  /** All of `group` are treated alike, so the first stands for them. */
  #follow(group: readonly [Addressed, ...Addressed[]], from: ProxyIdentity, depth: number): Way {
    const [{ flow, peer, origins }] = group;
    const message = `${listed(group.map(nameOf))}, ${mannerOf(flow)}`;
    const chosen: Step = { proxy: from.id, stage: 'endpoint', message, origins };
    const replicas = group.flatMap((each) => each.peer?.id ?? []);
    return after([chosen], peer ? this.#arrive(flow, peer, replicas, depth) : leaveMesh(flow, this.#world));
  }

  #arrive(flow: Flow, { proxy }: Peer, replicas: readonly string[], depth: number): Way {
    if (depth >= MOST_HOPS)
      return fail(flow, `the request has crossed ${MOST_HOPS} proxies, so it goes round in a loop`);
    if (++this.#visits > MOST_VISITS)
      return after(
        [note('there are too many ways to follow this one', [], 'uncertain')],
        answer(flow, [], 'not followed'),
      );
    return proxy
      ? this.#enter(flow, proxy, replicas, depth)
      : after([note(`${listed(replicas)} has no proxy`)], reachApplication(flow, replicas));
  }

  #enter(flow: Flow, proxy: ProxyIdentity, replicas: readonly string[], depth: number): Way {
    const hop = this.#hop(flow, proxy, replicas, depth, proxy.role === 'sidecar');
    const listeners = bound(hop.config.listeners.flat());
    const { destination } = flow;
    const captured = capturesInbound(proxy, destination.port);
    const listener =
      (captured && listenerFor(listeners, { ...destination, port: INBOUND_LISTENER_PORT })) ||
      listenerFor(listeners, destination);
    if (listener) return enterListener(hop, listener);
    if (proxy.role === 'sidecar')
      return after(
        [note(`the sidecar of ${proxy.id} does not capture port ${destination.port}`)],
        reachApplication(flow, replicas),
      );
    const ports = listeners.flatMap(({ address }) => addressText(address) ?? []);
    return fail(
      flow,
      `${proxy.id} has no listener for ${formatHostPort(destination)}; ${ports.length ? `it listens on ${someOf(ports, 10)}` : 'no Gateway gives it one'}`,
    );
  }
}
