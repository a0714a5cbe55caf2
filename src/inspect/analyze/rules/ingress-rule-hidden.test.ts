import { it } from 'vitest';
import { ruleTester } from '../../../../test/support/analyze.ts';
import { alb, exact, istioIngress, nginx, prefix, rule, specific } from '../../../../test/support/ingress.ts';

const { fires, isQuiet } = ruleTester('ingress-rule-hidden');
const OURS = { target: 'glassmesh' } as const;
const on = (...paths: object[]) => ({ rules: [rule('a.test', ...paths)] });

it('finds the same path in an older Ingress', () => {
  fires(
    [istioIngress('a', on(prefix('/x'))), istioIngress('b', on(prefix('/x')))],
    ['warning Ingress/shop/b', 'Ingress/shop/a'],
  );
  isQuiet(istioIngress('a', on(prefix('/'), prefix('/x'), exact('/x'), prefix('/xy'))));
});

it('finds a path behind a longer regex', () => {
  fires(
    nginx('a', { 'use-regex': 'true' }, on(specific('/a(/|$)?(.*)'.replace('$', '')), specific('/a/b'))),
    ['"/a/b"', 'longest'],
    OURS,
  );
});

it('goes by group order, also from a rule without a host', () => {
  const group = (order: string, more = {}) => ({ 'group.name': 'g', 'group.order': order, ...more });
  const later = alb('later', group('2'), on(prefix('/api')));
  const all = { rules: [rule(undefined, prefix('/'))] };
  fires([alb('first', group('1'), all), later], ['Ingress/shop/later', '1 against 2', 'group.order to "0"'], OURS);
  isQuiet([alb('first', group('3'), all), later], OURS);
  const conditions = [{ field: 'http-request-method', httpRequestMethodConfig: { values: ['PUT'] } }];
  isQuiet([alb('first', group('1', { 'conditions.web': conditions }), all), later], OURS);
});
