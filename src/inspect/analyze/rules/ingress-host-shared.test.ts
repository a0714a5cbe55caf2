import { it } from 'vitest';
import { ruleTester } from '../../../../test/support/analyze.ts';
import { alb, istioIngress, prefix, rule } from '../../../../test/support/ingress.ts';

const { fires, isQuiet } = ruleTester('ingress-host-shared');
const spec = { rules: [rule('a.test', prefix('/'))] };

it('names both namespaces', () => {
  fires(
    [istioIngress('a', spec), istioIngress('b', spec, { namespace: 'blog' })],
    ['Ingress/blog/b', 'Ingress/shop/a', 'a.test'],
  );
});

it('is quiet within a namespace or a group', () => {
  isQuiet([istioIngress('a', spec), istioIngress('b', spec)]);
  const group = { 'group.name': 'g' };
  isQuiet([alb('a', group, spec), alb('b', group, spec, { namespace: 'blog' })], { target: 'glassmesh' });
});
