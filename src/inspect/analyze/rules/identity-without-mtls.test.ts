import { it } from 'vitest';
import { istio, ruleTester } from '../../../../test/support/analyze.ts';
import { peers, policy, source } from '../../../../test/support/policies.ts';

const { fires, isQuiet } = ruleTester('identity-without-mtls');

const fromShop = source({ namespaces: ['shop'] });
const denyBank = policy('web', 'DENY', [source({ namespaces: ['bank'] })]);

it('finds a rule that can never match', () => {
  fires([policy('web', 'ALLOW', [fromShop]), peers('web', 'DISABLE')], ['PeerAuthentication/shop/web', 'port 8080']);
  const gateway = { selector: { matchLabels: { istio: 'ingressgateway' } } };
  fires(policy('edge', 'ALLOW', [fromShop], gateway, { namespace: 'istio-system' }), ['asks for no certificate']);
  const plain = istio('DestinationRule', 'web', { host: 'web', trafficPolicy: { tls: { mode: 'DISABLE' } } });
  fires([policy('web', 'ALLOW', [fromShop]), plain], ['DestinationRule/shop/web']);
});

it('finds a rule that plaintext steps round', () => {
  fires(denyBank, ['PERMISSIVE', 'STRICT']);
  fires(policy('web', 'ALLOW', [source({ notNamespaces: ['bank'] })]), ['PERMISSIVE']);
});

it('is quiet under STRICT, and where callers without an identity are refused anyway', () => {
  isQuiet([denyBank, peers('web', 'STRICT')]);
  isQuiet([denyBank, policy('web', 'ALLOW', [source({ principals: ['*'] })])]);
  isQuiet(policy('web', 'DENY', [source({ notNamespaces: ['shop'] })]));
  isQuiet([policy('web', 'ALLOW', [source({ ipBlocks: ['10.0.0.0/8'] })]), peers('web', 'DISABLE')]);
});
