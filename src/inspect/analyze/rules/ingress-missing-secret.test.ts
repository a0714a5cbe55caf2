import { it } from 'vitest';
import { ruleTester } from '../../../../test/support/analyze.ts';
import { istioIngress, prefix, rule, secret } from '../../../../test/support/ingress.ts';

const { fires, isQuiet } = ruleTester('ingress-missing-secret');
const secure = istioIngress('a', {
  tls: [{ hosts: ['a.test'], secretName: 'cert' }],
  rules: [rule('a.test', prefix('/'))],
});

it('names the namespace in which each target looks', () => {
  fires(secure, ['no Secret istio-system/cert', 'a.test']);
  fires(secure, ['no Secret shop/cert'], { target: 'glassmesh' });
});

it.each(['shop', 'istio-system'])('is quiet with the Secret in %s', (namespace) => {
  isQuiet([secure, secret('cert', { 'tls.crt': 'x' }, namespace)], { target: 'glassmesh' });
});
