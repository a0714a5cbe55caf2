import { it } from 'vitest';
import { mergeManager, onGateway, patch, ruleTester, WEB } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('ignored-operation');

it('lists the operations that work', () => {
  fires(onGateway(patch('CLUSTER', 'REPLACE', { cluster: { service: WEB } }, { name: 'a' })), [
    'CLUSTER ignores REPLACE',
    'use MERGE',
  ]);
  fires(onGateway(patch('ROUTE_CONFIGURATION', 'INSERT_FIRST', {}, { name: 'a' })), [
    'ignores INSERT_FIRST',
    'VIRTUAL_HOST',
  ]);
  fires(
    onGateway({
      ...mergeManager({ server_name: 'a' }),
      patch: { ...mergeManager({}).patch, operation: 'MERGE_AND_REPLACE_LIST' },
    }),
    ['REPLACE with the whole filter'],
    { target: 'glassmesh' },
  );
});

it('is quiet for the pairs that istioctl wrongly refuses', () => {
  isQuiet(onGateway(patch('HTTP_ROUTE', 'REMOVE', { routeConfiguration: { vhost: { route: { name: 'main' } } } })));
});
