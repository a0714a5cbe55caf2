import { it } from 'vitest';
import { ruleTester, WEB } from '../../../../test/support/analyze.ts';
import { istio } from '../../../../test/support/manifests.ts';
import { meshConfig } from '../../../../test/support/small-mesh.ts';

const { fires, isQuiet } = ruleTester('telemetry-goes-nowhere');

const settings = (zipkin = {}, more = {}) =>
  meshConfig({ extensionProviders: [{ name: 'zipkin', zipkin: { service: WEB, port: 80, ...zipkin } }], ...more });
const tracingTo = (name: string) =>
  istio('Telemetry', 'all', { tracing: [{ providers: [{ name }] }] }, { namespace: 'shop' });

it('says why nothing arrives', () => {
  fires([settings(), tracingTo('zipkn')], ['did you mean zipkin?']);
  fires([settings(), tracingTo('envoy')], ['does no tracing']);
  fires([settings({ service: 'web' }), tracingTo('zipkin')], ['the service "web"']);
  fires([settings({ port: 9411 }, { defaultProviders: { tracing: ['zipkin'] } })], ['port 9411']);
});

it('is quiet for a provider that works', () => {
  isQuiet([
    settings({}, { defaultProviders: { metrics: ['prometheus'], accessLogging: ['envoy'] } }),
    tracingTo('Zipkin'),
  ]);
});
