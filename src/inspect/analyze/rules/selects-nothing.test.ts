import { it } from 'vitest';
import { deployment, insert, istio, onGateway, onWeb, ruleTester, server } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('selects-nothing');

it('gives the nearest pod for a wrong value, a wrong key and one label too many', () => {
  const selecting = (labels) => onWeb(insert(), 'filter', { workloadSelector: { labels } });
  fires(selecting({ app: 'wbe' }), ['warning', 'app=wbe', 'app=web']);
  fires(selecting({ 'app.kubernetes.io/name': 'web' }), ['web-v1.shop, with app=web']);
  fires(selecting({ app: 'web', version: 'v2' }), ['app=web, version=v1']);
});

it('says when the pod has no proxy', () => {
  const job = deployment('job', { labels: { 'sidecar.istio.io/inject': 'false' } });
  fires(
    [job, onWeb(insert(), 'filter', { workloadSelector: { labels: { app: 'job' } } })],
    ['runs no proxy', 'injection'],
  );
});

it('covers Gateways and targetRefs', () => {
  fires(istio('Gateway', 'inner', { selector: { istio: 'ingress' }, servers: [server('HTTP', 81, ['*'])] }), [
    'warning Gateway/shop/inner',
    'istio=ingressgateway',
  ]);
  const targetRefs = [{ group: 'gateway.networking.k8s.io', kind: 'Gateway', name: 'public' }];
  fires(onWeb(insert(), 'filter', { workloadSelector: undefined, targetRefs }), ['Gateway public', 'workloadSelector']);
});

it('only informs of a Sidecar for a workload that is not there', () => {
  fires(istio('Sidecar', 'x', { workloadSelector: { labels: { app: 'cart' } }, egress: [{ hosts: ['./*'] }] }), [
    'info Sidecar',
  ]);
});

it('leaves a wrong namespace to its own rule', () => {
  isQuiet(onGateway(insert(), 'filter', {}, { namespace: 'shop' }));
});
