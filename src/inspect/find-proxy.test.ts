import { expect, test } from 'vitest';
import { findProxy } from './find-proxy.ts';

const proxy = (name: string, namespace: string, labels = {}) =>
  ({ id: `${name}.${namespace}`, name, namespace, labels, metadata: {} }) as never;
const proxies = [
  proxy('web', 'default'),
  proxy('web', 'shop'),
  proxy('web-v2', 'default'),
  proxy('api-5d8f-aaaaa', 'shop', { 'pod-template-hash': '5d8f' }),
  proxy('api-5d8f-bbbbb', 'shop', { 'pod-template-hash': '5d8f' }),
  proxy('db-0', 'shop', { 'controller-revision-hash': 'db-1' }),
];

test.each([
  ['web.shop', undefined, 'web.shop'],
  ['web.shop', 'default', 'web.shop'],
  ['web', undefined, 'web.default'],
  ['pod/web', 'shop', 'web.shop'],
  ['web-', undefined, 'web-v2.default'],
  ['d.shop', undefined, 'db-0.shop'],
  ['deploy/web', undefined, 'web.default'],
  ['deployment/web.shop', undefined, 'web.shop'],
  ['deploy/api', undefined, 'api-5d8f-aaaaa.shop'],
  ['sts/db', 'shop', 'db-0.shop'],
])('%s with -n %s is %s', (name, namespace, id) => {
  expect(findProxy(proxies, name, namespace).id).toBe(id);
});

test('a name that fits several, or none, lists the choices', () => {
  expect(() => findProxy(proxies, 'api')).toThrow('could be any of api-5d8f-aaaaa.shop, api-5d8f-bbbbb.shop');
  expect(() => findProxy(proxies, 'db', 'default')).toThrow(
    expect.objectContaining({
      diagnostic: expect.objectContaining({
        message: 'there is no proxy "db" in default',
        help: expect.stringContaining('db-0.shop'),
      }),
    }),
  );
});

test.each([
  ['wbe-v2', 'web-v2.default'],
  ['web.shpo', 'web.shop'],
  ['deploy/apl', 'api-5d8f-aaaaa.shop, api-5d8f-bbbbb.shop'],
])('%s is taken for a slip', (name, meant) => {
  const diagnostic = expect.objectContaining({ help: `did you mean ${meant}?` });
  expect(() => findProxy(proxies, name)).toThrow(expect.objectContaining({ diagnostic }));
});
