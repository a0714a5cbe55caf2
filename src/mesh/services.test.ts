import { expect, test } from 'vitest';
import { istio, service } from '../../test/support/manifests.ts';
import { meshConfig, SmallMesh } from '../../test/support/small-mesh.ts';
import { addressesFor } from './addresses.ts';
import { servicesVisibleTo, servicesWithHost, visibleServicesIn } from './services.ts';

const exported = (name: string, namespace: string, to: string) =>
  service(name, undefined, { namespace, annotations: { 'networking.istio.io/exportTo': to } });
const alias = (name: string, externalName: string) =>
  service(name, undefined, {}, { type: 'ExternalName', externalName, selector: undefined });
const entry = (name: string, host: string, more = {}) =>
  istio('ServiceEntry', name, {
    hosts: [host],
    resolution: 'DNS',
    ports: [{ number: 80, name: 'http', protocol: 'HTTP' }],
    ...more,
  });
const names = (services) => services.map(({ name }) => name);

test('a namespace sees its private services, then those exported to it, then the public ones', () => {
  const { db } = new SmallMesh([
    service('a-public', undefined, { namespace: 'b' }),
    exported('b-named', 'b', 'a, c'),
    exported('c-private', 'a', '.'),
    exported('d-foreign', 'b', '.'),
    exported('e-nowhere', 'a', '~'),
  ]);
  expect(names(servicesVisibleTo(db, 'a'))).toEqual(['c-private', 'b-named', 'a-public']);
  expect(visibleServicesIn(db, ['b', 'a'], 'a')).toEqual(servicesVisibleTo(db, 'a'));
  expect(servicesVisibleTo(db, 'x')).toBe(servicesVisibleTo(db, 'y'));
});

test("the mesh's default applies to services that name no audience", () => {
  const { db } = new SmallMesh([meshConfig({ defaultServiceExportTo: ['.'] }), service('a'), exported('b', 'b', '*')]);
  expect(names(servicesVisibleTo(db, 'default'))).toEqual(['a', 'b']);
  expect(names(servicesVisibleTo(db, 'other'))).toEqual(['b']);
});

test('a chain of ExternalName Services leads to its end, and a loop leads nowhere', () => {
  const host = (name: string) => `${name}.default.svc.cluster.local`;
  const { db } = new SmallMesh([
    service('real'),
    alias('near', host('real')),
    alias('far', host('near')),
    alias('loop', host('loop')),
  ]);
  expect(servicesWithHost(db, host('real'))[0].aliases.map(({ host }) => host)).toEqual([host('far'), host('near')]);
  expect(servicesWithHost(db, host('near'))[0].aliases).toBeUndefined();
  expect(servicesWithHost(db, host('loop'))[0].aliases).toBeUndefined();
});

test('only a client whose DNS is captured gets allocated addresses, which avoid those in use', () => {
  const { db } = new SmallMesh([
    entry('b', 'b.example.com'),
    entry('a', 'a.example.com', { addresses: ['240.240.0.1'] }),
  ]);
  const [b] = servicesWithHost(db, 'b.example.com');
  expect(addressesFor(db, b, { ipv4: true, ipv6: false, dnsCapture: false })).toEqual([]);
  expect(addressesFor(db, b, { ipv4: true, ipv6: true, dnsCapture: true })).toEqual(['240.240.0.2']);
  expect(addressesFor(db, b, { ipv4: false, ipv6: true, dnsCapture: true })).toEqual(['2001:2::2']);
});
