// Where a rule runs, and what is left of it there. A proxy's config and Mixer both start from this, so they agree.
import { unique, uniqueBy } from '../../base/collections.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { expressionsOf, type MixerRule } from '../../mesh/mixer/model.ts';
import type { WorkloadFacts } from '../../mesh/mixer/peers.ts';
import { workloadKey } from '../../mesh/mixer/peers.ts';
import { isOutcome, requestHeader } from '../../resources/mixer/expression/attributes.ts';
import { substitute } from '../../resources/mixer/expression/evaluate.ts';
import {
  call,
  type Expression,
  isLiteral,
  literal,
  type Read,
  read,
  readsOf,
  type Value,
} from '../../resources/mixer/expression/expression.ts';
import type { Phase } from '../../resources/mixer/kinds.ts';

export interface SiteService {
  readonly host: string;
  readonly name: string;
  readonly namespace: string;
}

/** One port of a workload, or its way out. A gateway is the destination of what it takes in. */
export interface Site {
  readonly namespace: string;
  readonly side: 'inbound' | 'outbound';
  readonly protocol: 'http' | 'tcp';
  readonly isGateway?: boolean;
  /** Only those that its rules read. */
  readonly own: WorkloadFacts;
  readonly port?: number;
  /** Those that lead to the port. */
  readonly services?: readonly SiteService[];
}

/** What a proxy tells Mixer with each call. */
export interface Ticket extends Site {
  readonly rules: readonly ObjectId[];
  /** The rules whose header operations it leaves to Mixer. */
  readonly edits?: readonly ObjectId[];
}

const ownEnd = ({ side }: Pick<Site, 'side'>): 'source' | 'destination' =>
  side === 'inbound' ? 'destination' : 'source';
export const peerEnd = ({ side }: Pick<Site, 'side'>): 'source' | 'destination' =>
  side === 'inbound' ? 'source' : 'destination';

/** The key in `Site.own` of an attribute, if it is one of the proxy's own workload. */
export function ownKey(name: string, site: Pick<Site, 'side'>): string | undefined {
  const end = ownEnd(site);
  if (name === 'context.reporter.uid') return 'uid';
  if (name === `${end}.principal` || name === `${end}.serviceAccount`) return name.slice(end.length + 1);
  return workloadKey(name, end);
}

const text = (value: string): Expression => literal('STRING', value);
const IS_GRPC = call('startsWith', 'BOOL', read(requestHeader('content-type')), text('application/grpc'));
const HTTP_PROTOCOL = call('conditional', 'STRING', IS_GRPC, text('grpc'), text('http'));

export function serviceAttribute(name: string, service: SiteService | undefined): string | undefined {
  if (!service || name === 'destination.service') return service?.host;
  if (name === 'destination.service.uid') return `istio://${service.namespace}/services/${service.name}`;
  return name === 'destination.service.name' ? service.name : service.namespace;
}

function known(
  { name, type }: Read,
  site: Site,
  phase: Phase,
  service: SiteService | undefined,
): Expression | undefined {
  const is = (value?: Value): Expression => literal(type, value);
  const [isInbound, isTcp, key] = [site.side === 'inbound', site.protocol === 'tcp', ownKey(name, site)];
  if (key) return is(Object.hasOwn(site.own, key) ? site.own[key] : undefined);
  if (name === `${ownEnd(site)}.namespace`) return is(site.namespace);
  if (phase !== 'report' && isOutcome(name)) return is();
  if (isTcp && /^(request|response)\.(?!time)/.test(name)) return is();
  if (!isTcp && /^connection\.(received|sent|duration|event)/.test(name)) return is();
  if (isInbound && /^destination\.service\b/.test(name)) return is(serviceAttribute(name, service));
  switch (name) {
    case 'destination.port':
      return site.port ? is(site.port) : undefined;
    case 'context.protocol':
      return isTcp ? is('tcp') : HTTP_PROTOCOL;
    case 'context.reporter.kind':
      return is(site.side);
    case 'context.reporter.local':
      return is(isInbound);
    case 'connection.event':
      return is(phase === 'report' ? 'close' : 'open');
    case 'connection.mtls':
      return call('!=', 'BOOL', read(`${peerEnd(site)}.principal`), text(''));
    // Only a gateway has been told how far to trust X-Forwarded-For.
    case 'origin.ip':
      return site.isGateway && !isTcp ? undefined : read('source.ip', type);
    default:
      return undefined;
  }
}

export const readsOfRule = (rule: MixerRule): string[] => unique(expressionsOf(rule).flatMap(readsOf));

/** A rule that cannot tell a caller's report from its destination's, or a connection from a request, would count twice. */
function runsAt(rule: MixerRule, { side, protocol }: Site, phase: Phase): boolean {
  if (
    side === 'outbound' &&
    (phase !== 'report' || !readsOfRule(rule).some((name) => /^context\.reporter\.[kl]/.test(name)))
  )
    return false;
  return (
    protocol === 'http' || phase === 'check' || (phase === 'report' && readsOf(rule.match).includes('context.protocol'))
  );
}

/** One phase of a rule with all that the site knows filled in: once for each service that makes a difference. */
export function rulesAt(whole: MixerRule, site: Site, phase: Phase): MixerRule[] {
  const rule: MixerRule = {
    ...whole,
    actions: whole.actions.filter((action) => action.phase === phase),
    edits: phase === 'check' && site.protocol === 'http' ? whole.edits : [],
    isUndecidable: phase === 'check' ? whole.isUndecidable : undefined,
  };
  if (!(rule.actions.length || rule.edits.length || rule.isUndecidable) || !runsAt(rule, site, phase)) return [];
  const variants = (site.services ?? [undefined]).map((service): MixerRule => {
    const bind = (expression: Expression): Expression =>
      substitute(expression, (each) => known(each, site, phase, service));
    const actions = rule.actions.map(({ instance, charges, ...action }) => ({
      ...action,
      instance: {
        ...instance,
        fields: instance.fields.map((each) => ({ ...each, expression: bind(each.expression) })),
      },
      charges: charges
        ?.map((each) => ({ ...each, when: bind(each.when) }))
        .filter(({ when, amount }) => amount && mayHold(when)),
    }));
    return {
      ...rule,
      match: bind(rule.match),
      actions: actions.filter(({ charges }) => charges?.length !== 0),
      edits: rule.edits.map((edit) => ({ ...edit, values: edit.values.map(bind) })),
    };
  });
  return uniqueBy(
    variants.filter(({ match, actions }) => mayHold(match) && (phase === 'check' || actions.length)),
    (variant) => JSON.stringify(expressionsOf(variant)),
  );
}

const mayHold = (condition: Expression): boolean => !isLiteral(condition) || Boolean(condition.value);
