// Envoy's RBAC rules, tried on what is known of a request.
import { hasAddress } from '../../adapt/capture.ts';
import { sortedEntries } from '../../base/collections.ts';
import { unpack } from '../../envoy/any.ts';
import type { Envoy, JsonObject } from '../../envoy/types.ts';
import type { Permission, Principal } from '../../generate/security/attributes.ts';
import { quoteRegex } from '../../generate/security/patterns.ts';
import { isIp } from '../../mesh/ip.ts';
import { headerMiss, matchesMetadata, matchesRegex, matchesString } from './matchers.ts';
import { type HttpRequest, header, shown, splitPath } from './request.ts';

export type Rbac = Envoy<'envoy.config.rbac.v3.RBAC'>;
export type RbacPolicy = Envoy<'envoy.config.rbac.v3.Policy'>;
/** A permission or a principal. Where both have a field, it means the same. */
export type RbacTest = Permission & Principal;

/** What the rules can ask about. An address that is left out is not known. */
export interface Attempt {
  /** The id in the client's certificate: none without one, and `unknown` if it is not the mesh's. */
  readonly principal?: string;
  /** Of that certificate. Mixer's rules know a workload by it. */
  readonly subject?: string;
  readonly source?: string;
  /** The client, as far as `x-forwarded-for` is trusted. */
  readonly remote?: string;
  readonly destination?: string;
  readonly port: number;
  readonly sni?: string;
  /** None in a network filter. */
  readonly request?: HttpRequest;
  readonly metadata?: JsonObject;
}

export interface Verdict {
  /** Undefined if it cannot be told. */
  readonly holds: boolean | undefined;
  /** What settled it, such as `the path "/a"`. */
  readonly fact: string;
  /** That fact matched a negated test. */
  readonly isExcluded?: boolean;
  /** The tests down to the one that settled it, the innermost first. */
  readonly tests: readonly object[];
}

export const TEMPLATE_TYPE = 'envoy.extensions.path.match.uri_template.v3.UriTemplateMatchConfig';
const SEGMENT = String.raw`\w.~%!$&'()*+,;:@=\-`;

function templateRegex(template: string): string {
  const globs = template.replace(/\{\w+\}/g, '*').replace(/\{\w+=([^}]*)\}/g, '$1');
  const parts = globs.split(/(\*\*?)/);
  return parts
    .map((part) => (part === '*' ? `[${SEGMENT}]+` : part === '**' ? `[/${SEGMENT}]*` : quoteRegex(part)))
    .join('');
}

type Leaf = readonly [holds: boolean | undefined, fact: string];

function inRange(what: string, ip: string | undefined, range: Envoy<'envoy.config.core.v3.CidrRange'>): Leaf {
  if (!ip || !isIp(ip)) return [undefined, what];
  return [hasAddress([`${range.addressPrefix}/${range.prefixLen ?? 0}`], ip), `${what} ${ip}`];
}

function ofRequest(test: RbacTest, request: HttpRequest | undefined): Leaf | undefined {
  if (test.header) {
    const { name = '' } = test.header;
    const value = request && header(request, name);
    const what = name.startsWith(':') ? `the ${name.slice(1).replace('authority', 'host')}` : `the header ${name}`;
    return [
      !headerMiss(test.header, request ?? { headers: [] }),
      `${what}${value === undefined ? ', which is absent,' : ` ${shown(name, value)}`}`,
    ];
  }
  const template = unpack(test.uriTemplate?.typedConfig, TEMPLATE_TYPE)?.pathTemplate;
  if (!test.urlPath && !template) return undefined;
  const [path] = request ? splitPath(request) : [''];
  const holds = template ? matchesRegex(templateRegex(template), path) : matchesString(test.urlPath?.path ?? {}, path);
  return [path !== '' && holds, `the path ${shown(':path', path)}`];
}

export const namesSubject = ({ authenticated }: RbacTest): boolean =>
  authenticated?.principalName?.exact?.startsWith('OU=') ?? false;

function leaf(test: RbacTest, attempt: Attempt): Leaf {
  const { principal, port, sni = '' } = attempt;
  const { authenticated, metadata, destinationPortRange: ports, requestedServerName } = test;
  if (test.any) return [true, 'every request'];
  if (authenticated) {
    if (!principal) return [false, 'a caller without mutual TLS'];
    const { principalName } = authenticated;
    if (namesSubject(test))
      return [
        attempt.subject === undefined ? undefined : attempt.subject === principalName?.exact,
        `the workload of the caller ${principal}`,
      ];
    return [
      !principalName || (principal === 'unknown' ? undefined : matchesString(principalName, principal)),
      `the caller ${principal}`,
    ];
  }
  if (metadata) {
    const [place, ...claim] = (metadata.path ?? []).map(({ key }) => key);
    const isClaim = metadata.filter === 'envoy.filters.http.jwt_authn';
    const fact = !isClaim
      ? `the metadata ${place} of ${metadata.filter}`
      : attempt.metadata?.[metadata.filter]
        ? `the token's claim ${claim.join('.')}`
        : 'a request without a checked token';
    const holds = matchesMetadata(metadata, { headers: [], metadata: attempt.metadata });
    return [holds || (isClaim ? false : undefined), fact];
  }
  if (test.destinationPort !== undefined) return [test.destinationPort === port, `the port ${port}`];
  if (ports) return [port >= (ports.start ?? 0) && port < (ports.end ?? 0), `the port ${port}`];
  if (requestedServerName) return [matchesString(requestedServerName, sni), `the SNI ${JSON.stringify(sni)}`];
  if (test.destinationIp) return inRange('the destination address', attempt.destination, test.destinationIp);
  if (test.remoteIp) return inRange("the original client's address", attempt.remote, test.remoteIp);
  const direct = test.directRemoteIp ?? test.sourceIp;
  if (direct) return inRange("the caller's address", attempt.source, direct);
  return ofRequest(test, attempt.request) ?? [undefined, `its ${Object.keys(test)[0]}`];
}

/** The first verdict that is `decisive` settles it. Failing that, an unknown one does, and then the first. */
function combine(tests: readonly RbacTest[], decisive: boolean, attempt: Attempt): Verdict {
  let best: Verdict | undefined;
  for (const test of tests) {
    const verdict = judge(test, attempt);
    if (verdict.holds === decisive) return verdict;
    if (!best || (verdict.holds === undefined && best.holds !== undefined)) best = verdict;
  }
  return best ?? { holds: !decisive, fact: 'every request', tests: [] };
}

export const partsOf = (test: RbacTest): { all?: readonly RbacTest[]; some?: readonly RbacTest[]; not?: RbacTest } => ({
  all: test.andRules?.rules ?? test.andIds?.ids,
  some: test.orRules?.rules ?? test.orIds?.ids,
  not: test.notRule ?? test.notId,
});

export function judge(test: RbacTest, attempt: Attempt): Verdict {
  const { all, some, not } = partsOf(test);
  const inner = not ? judge(not, attempt) : (all ?? some) && combine(all ?? some ?? [], !all, attempt);
  if (!inner) {
    const [holds, fact] = leaf(test, attempt);
    return { holds, fact, tests: [test] };
  }
  const holds = not && inner.holds !== undefined ? !inner.holds : inner.holds;
  return { ...inner, holds, isExcluded: not ? inner.holds : inner.isExcluded, tests: [...inner.tests, test] };
}

export const testOf = ({ permissions = [], principals = [] }: RbacPolicy): RbacTest => ({
  andRules: { rules: [{ orRules: { rules: permissions } }, { orIds: { ids: principals } } as RbacTest] },
});

export interface Trial extends Verdict {
  readonly name: string;
  readonly policy: RbacPolicy;
}

/** Each policy, in the order in which Envoy tries them. */
export function tryPolicies({ policies }: Rbac, attempt: Attempt): Trial[] {
  return sortedEntries(policies).map(([name, policy]) => {
    const verdict = judge(testOf(policy), attempt);
    const hasExpression = verdict.holds && (policy.condition ?? policy.checkedCondition);
    return { ...verdict, ...(hasExpression && { holds: undefined, fact: 'its CEL condition' }), name, policy };
  });
}
