import { it } from 'vitest';
import { ruleTester } from '../../../../test/support/analyze.ts';
import {
  backend,
  exact,
  ingressClass,
  istioIngress,
  nginx,
  prefix,
  rule,
  secret,
} from '../../../../test/support/ingress.ts';

const { fires, isQuiet } = ruleTester('ingress-not-in-istio');
const rules = [rule('a.test', prefix('/'))];
const tls = (...hosts: string[]) => [{ hosts, secretName: 'cert' }];

it.each([
  ['ignores it', istioIngress('a', { rules, defaultBackend: backend('web') })],
  ['a.b.a.test', istioIngress('a', { rules: [rule('*.a.test', prefix('/'))] })],
  ['counts the final slash', istioIngress('a', { rules: [rule('a.test', prefix('/x/'), exact('/x'))] })],
  [
    'looks only in istio-system',
    [istioIngress('a', { rules, tls: tls('a.test') }), secret('cert', { 'tls.crt': 'x' })],
  ],
  ['HTTPS gets 404', [istioIngress('a', { rules }), istioIngress('b', { rules, tls: tls('a.test') })]],
  [
    'drops this whole entry',
    [istioIngress('a', { rules, tls: tls('a.test') }), istioIngress('b', { rules, tls: tls('a.test', 'b.test') })],
  ],
  ['rules without a host', istioIngress('a', { rules: [...rules, rule(undefined, prefix('/x'))], tls: tls('a.test') })],
  ['enable-cors', [ingressClass('nginx'), nginx('a', { 'enable-cors': 'true' })]],
])('is an error for istiod and a warning for glassmesh: %s', (words, manifest) => {
  fires(manifest, ['error', words]);
  fires(manifest, ['warning', words], { target: 'glassmesh' });
});

it('says that istiod would not serve a class', () => {
  fires(nginx('a', {}), ['istiod would not'], { target: 'glassmesh' });
});

it('is quiet for a plain Ingress', () => {
  isQuiet(istioIngress('a', { rules, tls: tls('a.test') }));
});
