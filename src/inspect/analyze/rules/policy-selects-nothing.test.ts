import { it } from 'vitest';
import { deployment, istio, ruleTester } from '../../../../test/support/analyze.ts';
import { peers, policy, selecting, tokenCheck } from '../../../../test/support/policies.ts';

const { fires, isQuiet } = ruleTester('policy-selects-nothing');

it('names the nearest pod, for each kind', () => {
  for (const each of [policy('wbe', 'ALLOW'), peers('wbe', 'STRICT'), tokenCheck('wbe', { issuer: 'a' })]) {
    fires(each, ['warning', 'app=wbe', 'app=web']);
  }
});

it('says that the pods are in another namespace, or have no proxy', () => {
  fires(policy('edge', 'ALLOW', undefined, { selector: { matchLabels: { istio: 'ingressgateway' } } }), [
    'move it to istio-system',
  ]);
  fires(
    [policy('old', 'ALLOW'), deployment('old', { labels: { 'sidecar.istio.io/inject': 'false' } })],
    ['runs no proxy'],
  );
});

it('knows the selector that the root namespace ignores, and a reference to no gateway', () => {
  fires(istio('PeerAuthentication', 'web', selecting('web'), { namespace: 'istio-system' }), ['is ignored']);
  const targetRefs = [{ group: 'gateway.networking.k8s.io', kind: 'Gateway', name: 'public' }];
  fires(istio('AuthorizationPolicy', 'edge', { targetRefs }), ['Gateway public']);
});

it('is only a note for a namespace without pods', () => {
  fires(istio('AuthorizationPolicy', 'deny-all', {}, { namespace: 'bank' }), ['info']);
});

it('is quiet for a policy that selects a pod, also from the root namespace', () => {
  isQuiet([policy('web', 'ALLOW'), policy('db', 'ALLOW', undefined, {}, { namespace: 'istio-system' })]);
});
