import { expect, test } from 'vitest';
import { meshConfig, SmallMesh } from '../../test/support/small-mesh.ts';
import { mergeProxyConfig, meshSettings } from './settings.ts';

const settingsOf = (written: object) => meshSettings(new SmallMesh(meshConfig(written)).db);

test("the Helm chart's settings hold only while there is no ConfigMap", () => {
  expect(meshSettings(new SmallMesh([]).db).defaultProviders).toEqual({ metrics: ['prometheus'] });
  expect(settingsOf({ connectTimeout: '1m' })).toMatchObject({ connectTimeout: '60s', trustDomain: 'cluster.local' });
  expect(settingsOf({}).defaultProviders).toBeUndefined();
});

test('a zero value replaces a default, in either spelling', () => {
  expect(settingsOf({ enable_tracing: false }).enableTracing).toBeUndefined();
  expect(settingsOf({ outboundTrafficPolicy: { mode: 'REGISTRY_ONLY' } }).outboundTrafficPolicy).toEqual({});
});

test('providers add to the built-in ones, and replace one of their name', () => {
  const own = { name: 'envoy', envoyFileAccessLog: { path: '/log' } };
  const { extensionProviders } = settingsOf({ extensionProviders: [own] });
  expect(extensionProviders.map(({ name }) => name).sort()).toEqual(['envoy', 'prometheus', 'stackdriver']);
  expect(extensionProviders).toContainEqual(own);
});

test("a proxy's settings replace whole fields, but add to metadata", () => {
  const base = { concurrency: 2, proxyMetadata: { A: '1' }, tracing: { sampling: 5 } };
  expect(mergeProxyConfig(base, { proxyMetadata: { B: '2' }, tracing: { maxPathTagLength: 9 } })).toEqual({
    concurrency: 2,
    proxyMetadata: { A: '1', B: '2' },
    tracing: { maxPathTagLength: 9 },
  });
  expect(mergeProxyConfig(base, { concurrency: 'many' })).toBe(base);
});
