import { it } from 'vitest';
import { insert, onGateway, ruleTester } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('removed-type');

const old = 'type.googleapis.com/envoy.config.filter.http.lua.v2.Lua';

it('names the v3 type, in a refused object and inside a TypedStruct', () => {
  fires(onGateway(insert({ name: 'a', typed_config: { '@type': old } })), [
    'refuses the whole object',
    'envoy.extensions.filters.http.lua.v3.Lua',
  ]);
  const struct = { '@type': 'type.googleapis.com/udpa.type.v1.TypedStruct', type_url: old };
  fires(onGateway(insert({ name: 'a', typed_config: struct })), ['Envoy rejects it', 'lua.v3.Lua']);
});

it('is quiet for a v3 type', () => {
  isQuiet(onGateway(insert()));
});
