import { it } from 'vitest';
import { edgeRoutes, istio, ruleTester, toWeb } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('missing-delegate');
const under = (prefix) => [{ uri: { prefix } }];
const root = edgeRoutes('root', [{ match: under('/api'), delegate: { name: 'api' } }]);
const leaf = (prefix, spec = {}, metadata = {}) =>
  istio('VirtualService', 'api', { http: [{ match: under(prefix), route: toWeb() }], ...spec }, metadata);

it('says why a delegate gives no routes', () => {
  fires([root, leaf('/api/a', {}, { namespace: 'api' })], ['does not exist', 'VirtualService/api/api']);
  fires([root, leaf('/api/a', { hosts: ['web'] })], ['has hosts']);
  fires([root, leaf('/other')], ['no match within']);
});

it('is quiet when it gives some', () => {
  isQuiet([root, leaf('/api/a')]);
});
