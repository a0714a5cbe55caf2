import { expect, it } from 'vitest';
import { findings, insert, lua, onGateway, patch, ROUTER, ruleTester } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('wrong-filter-name');

it('gives the current name for a legacy or misspelt one, and says it once', () => {
  const legacy = onGateway(insert(lua('a'), 'GATEWAY', {}, 'envoy.router'));
  fires(legacy, ['a legacy name', `to ${ROUTER}`]);
  expect(findings(legacy).map(({ code }) => code)).toEqual(['wrong-filter-name']);
  for (const slip of ['envoy.filters.http.routr', 'envoy.filter.http.router', 'router', 'envoy.filters.http.Router'])
    fires(onGateway(insert(lua('a'), 'GATEWAY', {}, slip)), [`name to ${ROUTER}`]);
});

it('says what brings an optional filter', () => {
  fires(onGateway(insert(lua('a'), 'GATEWAY', {}, 'envoy.filters.http.jwt_authn')), [
    'only for a RequestAuthentication',
  ]);
});

it("sees an HTTP filter's name in the network filter's place", () => {
  fires(
    onGateway(
      patch(
        'HTTP_FILTER',
        'INSERT_BEFORE',
        { context: 'GATEWAY', listener: { filterChain: { filter: { name: ROUTER } } } },
        lua('a'),
      ),
    ),
    [`subFilter.name to ${ROUTER}`],
  );
});

it('is quiet for a filter that an earlier patch adds', () => {
  isQuiet(onGateway([insert(lua('a')), insert(lua('b'), 'GATEWAY', {}, 'a')]));
});
