import { it } from 'vitest';
import { insert, lua, onGateway, onWeb, ruleTester } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('wrong-namespace');

it('names the namespace in which the labels match', () => {
  fires(onGateway(insert(), 'stamp', {}, { namespace: 'shop' }), [
    'warning EnvoyFilter/shop/stamp',
    'selects 0 pods',
    'metadata.namespace to istio-system',
  ]);
  fires(onWeb(insert(lua('a'), 'SIDECAR_INBOUND'), 'stamp', {}, { namespace: 'default' }), [
    'web-v1.shop',
    'metadata.namespace to shop',
  ]);
});

it('sees a gateway patch without a selector among sidecars', () => {
  fires(onWeb(insert(), 'stamp', { workloadSelector: undefined }), ['has no gateway', 'to istio-system']);
});

it('knows that the root namespace can be another', () => {
  const settings = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'istio', namespace: 'istio-system' },
    data: { mesh: 'rootNamespace: config' },
  };
  fires(
    [settings, onWeb(insert(lua('a'), 'SIDECAR_INBOUND'), 'stamp', {}, { namespace: 'istio-system' })],
    ['root namespace config'],
  );
});

it('is quiet for a selector in the root namespace', () => {
  isQuiet(onWeb(insert(lua('a'), 'SIDECAR_INBOUND'), 'stamp', {}, { namespace: 'istio-system' }));
});
