import { it } from 'vitest';
import { insert, onGateway, ruleTester } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('proxy-mismatch');

const gated = (proxy) => ({ ...insert(), match: { ...insert().match, proxy } });

it('gives the versions that run, and a regex for them', () => {
  fires(onGateway(gated({ proxyVersion: '^1\\.20.*' })), ['warning', '1.29.6', "'^1\\.29\\..*'"]);
});

it('only informs when another patch does the job for this version', () => {
  fires(onGateway([gated({ proxyVersion: '^1\\.28' }), gated({ proxyVersion: '^1\\.29' })]), [
    'info',
    'applies in its place',
  ]);
});

it("explains metadata: a wrong value, the variable's prefix, and a label", () => {
  fires(onGateway(gated({ metadata: { CLUSTER_ID: 'east' } })), ['CLUSTER_ID=Kubernetes']);
  fires(onGateway(gated({ metadata: { ISTIO_META_CLUSTER_ID: 'Kubernetes' } })), ['write the key as CLUSTER_ID']);
  fires(onGateway(gated({ metadata: { istio: 'ingressgateway' } })), ['a pod label']);
});

it('is quiet when it fits', () => {
  isQuiet(onGateway(gated({ proxyVersion: '^1\\.29', metadata: { CLUSTER_ID: 'Kubernetes' } })));
});
