import { it } from 'vitest';
import { ruleTester } from '../../../../test/support/analyze.ts';
import { alb, istioIngress, prefix, rule } from '../../../../test/support/ingress.ts';

const { fires, isQuiet } = ruleTester('ingress-missing-backend');
const to = (name: string, port: number | string, metadata = {}) =>
  istioIngress('a', { rules: [rule('a.test', prefix('/', name, port))] }, metadata);

it('finds a missing Service', () => {
  fires(to('wep', 80), ['no Service shop/wep', 'did you mean "web"']);
  fires(to('web', 80, { namespace: 'blog' }), ['move the Ingress to shop']);
});

it('finds a missing port', () => {
  fires(to('web', 8080), ['a target port', 'own port, 80']);
  fires(to('web', 'htpp'), ['istiod leaves the path out', '80 (http)']);
  isQuiet(to('web', 'http'));
});

it("looks into ALB's actions", () => {
  const action = { type: 'forward', forwardConfig: { targetGroups: [{ serviceName: 'gone', servicePort: 80 }] } };
  const spec = { rules: [rule('a.test', prefix('/', 'it', 'use-annotation'))] };
  fires(alb('a', { 'actions.it': action }, spec), ['no Service shop/gone'], { target: 'glassmesh' });
});
