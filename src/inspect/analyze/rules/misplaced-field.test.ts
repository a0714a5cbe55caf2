import { it } from 'vitest';
import {
  insert,
  lua,
  mergeHost,
  mergeManager,
  mergeRoute,
  onGateway,
  patch,
  ROUTER,
  ruleTester,
} from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('misplaced-field');

it('says where a field belongs: lower, higher, or under another applyTo', () => {
  fires(onGateway(mergeRoute({ timeout: '1s' })), ['Route has no timeout', 'route.timeout']);
  fires(onGateway(mergeManager({ idle_timeout: '1s' })), ['common_http_protocol_options.idle_timeout']);
  fires(onGateway(mergeRoute({ route: { response_headers_to_remove: ['a'] } })), [
    'response_headers_to_remove in patch.value',
  ]);
  fires(onGateway(mergeHost({ xff_num_trusted_hops: 1 })), ['connection manager']);
  fires(onGateway(insert({ ...lua('a'), inline_code: '' })), ['inline_code in typed_config']);
});

it('corrects a spelling, also inside a TypedStruct', () => {
  fires(onGateway(mergeManager({ server_nme: 'a' })), ['did you mean server_name']);
  const struct = {
    '@type': 'type.googleapis.com/udpa.type.v1.TypedStruct',
    type_url: lua('').typed_config['@type'],
    value: { inline_cod: '' },
  };
  fires(onGateway(insert({ name: 'a', typed_config: struct })), ['did you mean inline_code']);
});

it('explains a field of the match that is indented wrongly', () => {
  const match = { listener: { filterChain: { subFilter: { name: ROUTER } } } };
  fires(onGateway(patch('HTTP_FILTER', 'INSERT_BEFORE', match, lua('a'))), [
    'error',
    'match.listener.filterChain.filter.subFilter',
  ]);
});

it('is quiet for either spelling of a known field', () => {
  isQuiet(onGateway(mergeManager({ serverName: 'a', merge_slashes: true })));
});
