import { expect, test } from 'vitest';
import { parseServiceHost, serviceHost } from './host.ts';

test("a Service's host gives back its name and namespace", () => {
  expect(parseServiceHost(serviceHost('web', 'shop'))).toEqual({ name: 'web', namespace: 'shop' });
});

test.each([
  '',
  'web',
  'web.shop',
  'shop.svc.cluster.local',
  '.svc.cluster.local',
  'a.web.shop.svc.cluster.local',
  'web.shop.svc.cluster.other',
])('"%s" is no Service\'s host', (host) => expect(parseServiceHost(host)).toBeUndefined());
