import { it } from 'vitest';
import { insert, mergeRoute, onGateway, ruleTester, typed } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('override-without-filter');

const override = (key) =>
  mergeRoute({ typed_per_filter_config: { [key]: typed('filters.http.lua.v3.LuaPerRoute', { disabled: true }) } });

it('gives the name of the filter of that type', () => {
  fires(onGateway([insert(), override('envoy.filters.http.lua')]), ['never read', 'key the entry by "stamp"']);
  fires(onGateway(override('stamp')), ['insert an HTTP_FILTER named "stamp"']);
});

it('is quiet when a filter has the name', () => {
  isQuiet([onGateway(insert()), onGateway(override('stamp'), 'other')]);
});
