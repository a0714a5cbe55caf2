import { it } from 'vitest';
import { deployment, ruleTester } from '../../../../test/support/analyze.ts';
import { policy, source } from '../../../../test/support/policies.ts';

const { fires, isQuiet } = ruleTester('unknown-principal');

const naming = (...principals: string[]) => policy('db', 'ALLOW', [source({ principals })]);
const WEB = 'cluster.local/ns/shop/sa/web';

it.each([
  ['cluster.local/ns/shop/sa/wbe', 'did you mean ns/shop/sa/web?'],
  ['cluster.local/ns/default/sa/web', 'did you mean ns/shop/sa/web?'],
  ['cluster.local/ns/shop/sa/checkout', 'the service accounts in shop are'],
  [`spiffe://${WEB}`, 'without spiffe://'],
  ['example.org/ns/shop/sa/web', 'trust domain is cluster.local'],
  ['cluster.local/ns/*/sa/web', 'only at the start or the end'],
  ['web', 'ns/NAMESPACE/sa/SERVICE_ACCOUNT'],
])('says what is wrong with %s', (principal, words) => {
  fires(naming(principal), ['warning', words]);
});

it('reads serviceAccounts and when, and knows a pod without a proxy', () => {
  const old = deployment('old', { labels: { 'sidecar.istio.io/inject': 'false' } });
  fires([old, policy('db', 'ALLOW', [source({ serviceAccounts: ['old'] })])], ['has no proxy']);
  fires(policy('db', 'DENY', [{ when: [{ key: 'source.principal', notValues: [`${WEB}b`] }] }]), ['did you mean']);
});

it('is only a note where the workload may be in other files', () => {
  fires(naming('cluster.local/ns/bank/sa/ledger'), ['info']);
  fires(naming(WEB, 'cluster.local/ns/shop/sa/checkout'), ['info']);
});

it('is quiet for identities that exist, and for wildcards', () => {
  isQuiet(naming(WEB, '*/ns/shop/sa/db', 'cluster.local/ns/bank/*', '*'));
});
