import { it } from 'vitest';
import { insert, lua, mergeManager, onGateway, patch, ruleTester } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('patch-without-effect');

it("gives the compiler's reason", () => {
  fires(onGateway(patch('HTTP_FILTER', 'REMOVE', { context: 'GATEWAY' }, { name: 'envoy.filters.http.cors' })), [
    'warning',
    'without match.listener.filterChain.filter.subFilter',
  ]);
  fires(onGateway(patch('EXTENSION_CONFIG', 'ADD', {}, lua('a'))), ['no filter of this proxy asks']);
});

it('only informs when the values are there already', () => {
  fires(onGateway(mergeManager({ use_remote_address: true })), ['info', 'already has']);
});

it('is quiet when the patch works, or another rule knows why it does not', () => {
  isQuiet(onGateway([insert(), mergeManager({ use_remote_address: false }), mergeManager({ server_nme: 'a' })]));
});
