// What each attribute of a rule is in Envoy's RBAC.
import type { Envoy } from '../../envoy/types.ts';
import { parseRange } from '../../mesh/cidr.ts';
import { claimHas, claimIs } from './claims.ts';
import {
  inEveryDomain,
  namespaceMatcher,
  principalMatcher,
  serviceAccountMatcher,
  tokenMatchers,
} from './identities.ts';
import { type StringMatcher, textMatcher } from './patterns.ts';
import { headerMatch, hostMatch, type Match, methodMatch, pathMatch, serverNameMatch } from './request-line.ts';

export type Permission = Envoy<'envoy.config.rbac.v3.Permission'>;
export type Principal = Envoy<'envoy.config.rbac.v3.Principal'>;
type ValueMatcher = Envoy<'envoy.type.matcher.v3.ValueMatcher'>;

interface Setting {
  /** The policy's. */
  readonly namespace: string;
  readonly trustDomains: readonly string[];
}

export type Attribute<Test> = {
  /** Where it can be read. A key that istiod's webhook lets by and istiod cannot parse is read `nowhere`. */
  readonly known?: 'in HTTP' | 'nowhere';
} & (
  | { readonly each: (value: string, setting: Setting) => readonly Match<Test>[] }
  | { readonly whole: (values: readonly string[]) => Test }
);

const plain = <Test>(test: (value: string, setting: Setting) => Test): Attribute<Test> => ({
  each: (value, setting) => [{ test: test(value, setting) }],
});
const ofHttp = <Test>(match: (value: string) => Match<Test>): Attribute<Test> => ({
  known: 'in HTTP',
  each: (value) => [match(value)],
});

function range(value: string): Envoy<'envoy.config.core.v3.CidrRange'> {
  const { address, length } = parseRange(value) ?? {};
  return { addressPrefix: address, prefixLen: length };
}

const peer = (principalName: StringMatcher): Principal => ({ authenticated: { principalName } });
const text = (value: string): ValueMatcher => ({ stringMatch: textMatcher(value) });
const oneOf = (valueMatchers: ValueMatcher[]): ValueMatcher =>
  valueMatchers.length > 1 ? { orMatch: { valueMatchers } } : (valueMatchers[0] ?? {});

const claim = (...path: string[]): Attribute<Principal> => ({
  known: 'in HTTP',
  whole: (values) => ({ metadata: claimHas(path, oneOf(values.map(text))) }),
});

function tokenPrincipals(values: readonly string[]): Principal {
  const ids = values.map((value) => {
    const claims = Object.entries(tokenMatchers(value));
    return { andIds: { ids: claims.map(([name, stringMatch]) => ({ metadata: claimIs([name], { stringMatch }) })) } };
  });
  return ids.length > 1 ? { orIds: { ids } } : (ids[0] ?? {});
}

/** By the field of `to.operation`, in the order in which Envoy gets them. */
export const OPERATION = {
  hosts: ofHttp<Permission>(hostMatch),
  methods: ofHttp<Permission>(methodMatch),
  paths: ofHttp(pathMatch),
  ports: plain((port): Permission => ({ destinationPort: Number(port) })),
};

/** The same for `from.source`. */
export const SOURCE = {
  principals: {
    each: (value, { trustDomains }) =>
      inEveryDomain(value, trustDomains).map((principal) => ({ test: peer(principalMatcher(principal)) })),
  },
  requestPrincipals: { known: 'in HTTP', whole: tokenPrincipals },
  serviceAccounts: plain((account, { namespace }) => peer(serviceAccountMatcher(account, namespace))),
  namespaces: plain((namespace) => peer(namespaceMatcher(namespace))),
  remoteIpBlocks: plain((block) => ({ remoteIp: range(block) })),
  ipBlocks: plain((block) => ({ directRemoteIp: range(block) })),
} satisfies Record<string, Attribute<Principal>>;

const OF_DESTINATION = new Map<string, Attribute<Permission>>([
  ['destination.ip', plain((block) => ({ destinationIp: range(block) }))],
  ['destination.port', OPERATION.ports],
  ['connection.sni', { each: (value) => [serverNameMatch(value)] }],
]);

const OF_CALLER = new Map<string, Attribute<Principal>>([
  ['source.ip', SOURCE.ipBlocks],
  ['remote.ip', SOURCE.remoteIpBlocks],
  ['source.namespace', SOURCE.namespaces],
  ['source.serviceAccount', SOURCE.serviceAccounts],
  ['source.principal', SOURCE.principals],
  ['request.auth.principal', SOURCE.requestPrincipals],
  ['request.auth.audiences', claim('aud')],
  ['request.auth.presenter', claim('azp')],
]);

/** The attribute of a `when` key, if it is one that goes into a permission. */
export function destinationAttribute(key: string): Attribute<Permission> | undefined {
  const [, filter, name] = /^experimental\.(envoy\.filters\.[^[]*)\[(.*)\]$/s.exec(key) ?? [];
  if (filter === undefined) return OF_DESTINATION.get(key);
  // A value in brackets is looked for in a list.
  const matcher = (value: string): ValueMatcher =>
    /^\[.*\]$/s.test(value)
      ? { listMatch: { oneOf: text(value.replace(/^[[\]]+|(?<![[\]])[[\]]+$/g, '')) } }
      : text(value);
  return { whole: (values) => ({ metadata: { filter, path: [{ key: name }], value: oneOf(values.map(matcher)) } }) };
}

/** The attribute of any other key. */
export function callerAttribute(key: string): Attribute<Principal> {
  const [, family, name = ''] = /^request\.(headers|auth\.claims)\[(.*)\]$/s.exec(key) ?? [];
  if (family === 'headers') return ofHttp<Principal>((value) => headerMatch(name, value));
  if (family === undefined) return OF_CALLER.get(key) ?? { known: 'nowhere', each: () => [] };
  const nested = name.split('][');
  return claim(...(nested.some((step) => /[[\]]/.test(step)) ? [name] : nested));
}
