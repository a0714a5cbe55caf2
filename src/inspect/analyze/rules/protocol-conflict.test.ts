import { it } from 'vitest';
import { istio, ruleTester, service } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('protocol-conflict');

const entry = (name, more = {}) =>
  istio('ServiceEntry', name, {
    hosts: [`${name}.test`],
    ports: [{ number: 9000, name: 'tcp', protocol: 'TCP' }],
    resolution: 'DNS',
    ...more,
  });

it("sees two Services that disagree on a pod's port", () => {
  const raw = (name) =>
    service('x-raw', {}, {}, { selector: { app: 'web' }, ports: [{ name, port: 81, targetPort: 8080 }] });
  fires(raw('tcp'), ['Service/shop/x-raw:', 'Service/shop/web', 'port 8080']);
  isQuiet(raw('http-alt'));
});

it('sees an HTTP port that takes the listener of an entry without an address', () => {
  fires(
    [entry('mail'), service('admin', { http: 9000 })],
    ['ServiceEntry/shop/mail:', 'Service/shop/admin', '0.0.0.0_9000'],
  );
  fires([entry('a'), entry('b')], ['ServiceEntry/shop/b:', 'go to a.test']);
  isQuiet([entry('mail', { addresses: ['240.0.0.1'] }), service('admin', { http: 9000 })]);
});

it('sees HTTP on a port that other pods use for something else', () => {
  fires(service('admin', { http: 3306 }), ['Service/shop/admin:', 'other pods']);
});
