import { it } from 'vitest';
import { insert, lua, mergeCluster, onGateway, onWeb, ruleTester } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('wrong-context');

it('sees a sidecar context on a gateway, and the reverse', () => {
  fires(onGateway(insert(lua('a'), 'SIDECAR_INBOUND')), ['only gateways', 'set match.context to GATEWAY']);
  fires(onWeb(insert()), ['only sidecars', 'SIDECAR_INBOUND', 'istio=ingressgateway']);
});

it('finds the direction in which the patch does match', () => {
  fires(onWeb(mergeCluster(undefined, { service: 'db.shop.svc.cluster.local' }, 'SIDECAR_INBOUND')), [
    'set match.context to SIDECAR_OUTBOUND',
  ]);
});

it('is quiet when a mesh-wide patch applies somewhere', () => {
  isQuiet(onGateway(insert(), 'filter', { workloadSelector: undefined }));
});
