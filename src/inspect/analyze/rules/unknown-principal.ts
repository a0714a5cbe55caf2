import { objects } from '../../../mesh/objects.ts';
import { meshSettings } from '../../../mesh/settings.ts';
import { idOf } from '../../../resources/kinds.ts';
import { nearest } from '../../../resources/nearest.ts';
import { quote } from '../../../resources/report.ts';
import { callerConditions, policyUses } from '../policies.ts';
import type { Rule } from '../rule.ts';
import type { Survey } from '../survey.ts';
import { listOf } from '../words.ts';

interface Doubt {
  readonly why: string;
  readonly help: string;
  /** Nothing suggests a mistake, so this may just be in other files. */
  readonly absent?: 'workload' | 'namespace';
}

/** Each as `NAMESPACE/NAME`. */
function accountsIn({ db, proxies }: Survey): ReadonlySet<string> {
  const entries = [
    ...objects('WorkloadEntry')
      .all(db)
      .map(({ metadata, spec }) => [metadata.namespace, spec.serviceAccount]),
    ...objects('WorkloadGroup')
      .all(db)
      .map(({ metadata, spec }) => [metadata.namespace, spec.template?.serviceAccount]),
  ];
  return new Set(
    [...proxies.map((each) => [each.namespace, each.serviceAccount]), ...entries].map(
      ([namespace, name]) => `${namespace}/${name ?? 'default'}`,
    ),
  );
}

function doubtAccount(
  { db }: Survey,
  accounts: ReadonlySet<string>,
  namespace: string,
  name: string,
): Doubt | undefined {
  if (accounts.has(`${namespace}/${name}`)) return undefined;
  const pods = objects('Pod').inNamespace(db, namespace);
  const bare = pods.find(({ spec }) => (spec.serviceAccountName ?? 'default') === name);
  if (bare)
    return {
      why: `${idOf(bare)} runs as that service account, but has no proxy and so no certificate`,
      help: 'turn on sidecar injection for that workload',
    };
  const namesake = pods.find(({ metadata }) => metadata.name === name || metadata.labels?.app === name);
  if (namesake) {
    const own = namesake.spec.serviceAccountName ?? 'default';
    return {
      why: `${idOf(namesake)} runs as the service account ${own}`,
      help: `set its serviceAccountName to ${name}, or name ${namespace}/${own} here`,
    };
  }
  const known = [...accounts];
  const own = known.flatMap((each) => (each.startsWith(`${namespace}/`) ? each.slice(namespace.length + 1) : []));
  const meant = nearest(name, own);
  const guess = meant ? `${namespace}/${meant}` : known.find((each) => each.endsWith(`/${name}`) && name !== 'default');
  return {
    why: own.length
      ? `the service accounts in ${namespace} are ${listOf(own)}`
      : `the input has no proxy in ${namespace}`,
    help: `${guess ? `did you mean ${guess.replace(/^(.*)\//, 'ns/$1/sa/')}? Otherwise,` : 'correct the name, or'} add that workload to the input`,
    absent: guess ? undefined : own.length ? 'workload' : 'namespace',
  };
}

function doubtPrincipal(survey: Survey, accounts: ReadonlySet<string>, principal: string): Doubt | undefined {
  const { trustDomain, trustDomainAliases = [], caCertificates = [] } = meshSettings(survey.db);
  if (principal.startsWith('spiffe://'))
    return {
      why: 'a principal is written without spiffe://',
      help: `write ${quote(principal.slice('spiffe://'.length))}`,
    };
  const [, domain, namespace = '', name = ''] = /^([^/*]+|\*)\/ns\/([^/*]+)\/sa\/([^/*]+)$/.exec(principal) ?? [];
  if (!domain) {
    if (/^\*|\*$/.test(principal)) return undefined;
    const why = principal.includes('*')
      ? 'a * is a wildcard only at the start or the end'
      : 'it is not the id of a workload';
    // A client of a gateway may have a certificate with any name.
    const hasWorkloadForm = principal.includes('/ns/') || !principal.includes('/');
    return hasWorkloadForm
      ? { why, help: `write ${trustDomain}/ns/NAMESPACE/sa/SERVICE_ACCOUNT, or use namespaces or serviceAccounts` }
      : undefined;
  }
  if (['*', 'cluster.local', trustDomain, ...trustDomainAliases].includes(domain))
    return doubtAccount(survey, accounts, namespace, name);
  if (caCertificates.some(({ trustDomains }) => trustDomains?.includes(domain))) return undefined;
  return {
    why: `the mesh's trust domain is ${trustDomain}`,
    help: `write cluster.local, which stands for the mesh's own, or add ${domain} to trustDomainAliases`,
  };
}

export const unknownPrincipal: Rule = {
  code: 'unknown-principal',
  severity: 'warning',
  explanation: `An AuthorizationPolicy names a principal or a service account that no workload has, so an ALLOW lets nobody in
    by it and a DENY keeps nobody out. A principal is TRUST_DOMAIN/ns/NAMESPACE/sa/SERVICE_ACCOUNT, and only a pod with a proxy
    has one. Where the workload seems to be in other files, this is only a note.`,
  *check(survey) {
    const accounts = accountsIn(survey);
    for (const { object, policy } of policyUses(survey)) {
      for (const [index, rule] of policy.rules.entries()) {
        for (const { field, values, path } of callerConditions(rule)) {
          if (field !== 'principals' && field !== 'serviceAccounts') continue;
          const doubts = values.map((value) => {
            const [name = '', namespace = policy.namespace] = value.split('/').reverse();
            return field === 'principals'
              ? doubtPrincipal(survey, accounts, value)
              : doubtAccount(survey, accounts, namespace, name);
          });
          for (const [at, doubt] of doubts.entries()) {
            if (!doubt) continue;
            const { why, help, absent } = doubt;
            const isElsewhere = absent === 'namespace' || (absent === 'workload' && doubts.includes(undefined));
            const message = `rule ${index} of ${object} names ${quote(values[at])}, an identity that no workload has, so it matches no caller: ${why}`;
            yield {
              object,
              path: ['spec', 'rules', index, ...path, at],
              message,
              help,
              severity: isElsewhere ? 'info' : 'warning',
            };
          }
        }
      }
    }
  },
};
