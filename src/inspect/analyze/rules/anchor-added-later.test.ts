import { expect, it } from 'vitest';
import { findings, insert, lua, onGateway, onWeb, ruleTester } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('anchor-added-later');

const needsAuth = insert(lua('audit'), 'GATEWAY', {}, 'auth');

it('names the other object, and a priority that works', () => {
  const auth = onGateway(insert(lua('auth')), 'z-auth', { priority: 10 });
  fires([auth, onGateway(needsAuth, 'audit')], ['EnvoyFilter/istio-system/audit:', 'z-auth', 'spec.priority: 11']);
  expect(findings([auth, onGateway(needsAuth, 'audit', { priority: 11 })])).toEqual([]);
});

it('explains an order that only names decide, and one within an object', () => {
  fires(
    [onGateway(insert(lua('auth')), 'z-auth'), onGateway(needsAuth, 'audit')],
    ['both have priority 0', 'spec.priority: 1'],
  );
  fires(onGateway([needsAuth, insert(lua('auth'))]), ['after patch 1']);
});

it('is quiet where no order would help', () => {
  const later = onWeb(insert(lua('auth'), 'SIDECAR_OUTBOUND'), 'auth', { priority: 1 });
  isQuiet([later, onWeb(insert(lua('audit'), 'SIDECAR_INBOUND', {}, 'auth'))]);
});
