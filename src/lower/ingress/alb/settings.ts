// What an Ingress's ALB annotations say about the load balancer that it would have had.
import type { Database } from '../../../base/database.ts';
import type { Source } from '../../../base/origin.ts';
import { isObject } from '../../../envoy/json.ts';
import { idOf } from '../../../resources/kinds.ts';
import { objects } from '../../../resources/objects.ts';
import type { Annotations, Format } from '../annotations.ts';
import { FLAG, matching, oneOf, PORT, parseJson, RANGES, type Range } from '../formats.ts';
import type { IngressGateway } from '../gateways.ts';
import type { Ingress } from '../paths.ts';
import type { Listener } from './actions.ts';
import { SERVICE_SETTINGS } from './load-balancer.ts';

/** What one member brings to its group. */
interface Share {
  readonly listeners: readonly Listener[];
  readonly sslPort?: number;
  readonly allowed?: readonly Range[];
  /** Something that guards the whole load balancer cannot be applied. */
  readonly isClosed: boolean;
  readonly source: Source;
}

export interface AlbSettings extends Share {
  /** An Ingress without a group is one by itself, under its id. */
  readonly group: string;
  readonly order: number;
  readonly usesRegex?: boolean;
}

export const LISTENERS: Format<Listener[]> = {
  wanted: 'JSON such as [{"HTTP": 80}, {"HTTPS": 443}]',
  parse(text) {
    const items = parseJson(text);
    if (!Array.isArray(items) || !items.every(isObject)) return undefined;
    const pairs = items.flatMap((item) => Object.entries(item));
    const isValid = pairs.every(([protocol, port]) => /^https?$/.test(protocol) && PORT.parse(String(port)));
    return pairs.length && isValid
      ? pairs.map(([protocol, port]) => ({ port: Number(port), isSecure: protocol === 'https' }))
      : undefined;
  },
};

const ORDER: Format<number> = {
  wanted: 'a whole number from -1000 to 1000',
  parse: (text) => (/^-?\d+$/.test(text) && Math.abs(Number(text)) <= 1000 ? Number(text) : undefined),
};

export const HTTP: Listener = { port: 80, isSecure: false };
export const HTTPS: Listener = { port: 443, isSecure: true };

function listenersOf(db: Database, annotations: Annotations, ingress: Ingress, gateway: IngressGateway): Listener[] {
  const written = annotations.guard('listen-ports', LISTENERS);
  if (!written) return annotations.has('certificate-arn') ? [HTTPS] : ingress.spec.tls?.length ? [HTTP, HTTPS] : [HTTP];
  const open = objects('Service').named(db, gateway.namespace, gateway.service)?.spec.ports;
  // A port that the Service lacks may be the target of another, and the rules would then be served there.
  return written.filter(({ port }) => {
    if (open?.some((each) => each.port === port) ?? true) return true;
    const text = `has the port ${port}, which the gateway Service ${gateway.namespace}/${gateway.service} lacks`;
    return annotations.warn('listen-ports', text, 'add the port to that Service; `glassmesh migrate` writes it');
  });
}

/** Only AWS can apply these, and it does if the gateway's Service asks for them. */
function checkFirewalls(db: Database, annotations: Annotations, { namespace, service }: IngressGateway): void {
  for (const name of ['security-groups', 'security-group-prefix-lists'] as const) {
    const value = annotations.get(name)?.value;
    const key = SERVICE_SETTINGS[name];
    if (!value || objects('Service').named(db, namespace, service)?.metadata.annotations?.[key] === value) continue;
    const text = `restricts who may connect, and the gateway Service ${namespace}/${service} does not`;
    annotations.refuse(name, text, `give that Service the same value in its annotation ${key}`);
  }
}

export function readAlb(
  db: Database,
  annotations: Annotations,
  ingress: Ingress,
  gateway: IngressGateway,
): AlbSettings {
  annotations.guard('scheme', oneOf('internal', 'internet-facing'));
  annotations.read('target-type', oneOf('ip', 'instance'));
  checkFirewalls(db, annotations, gateway);
  const allowed = annotations.guard('inbound-cidrs', RANGES);
  const isGroupWide = /\/(inbound-cidrs|security-group|waf|mutual-authentication)/;
  return {
    group: annotations.guard('group.name', matching(/^[a-z\d][a-z\d.-]{0,62}$/, 'a group name')) ?? idOf(ingress),
    order: annotations.read('group.order', ORDER) ?? 0,
    usesRegex: annotations.read('use-regex-path-match', FLAG),
    listeners: listenersOf(db, annotations, ingress, gateway),
    sslPort: annotations.read('ssl-redirect', PORT),
    allowed,
    isClosed: annotations.problems.some(
      ({ refuses, message }) => refuses && isGroupWide.test(message.split(' ', 1)[0] ?? ''),
    ),
    source: annotations.source('inbound-cidrs', 'ssl-redirect', 'listen-ports'),
  };
}
