import { expect, it } from 'vitest';
import { extAuthz, insert, mergeRoute, onGateway, ruleTester, typed } from '../../../../test/support/analyze.ts';

const { isQuiet, said } = ruleTester('shared-filter-name');

const skip = mergeRoute({
  typed_per_filter_config: { auth: typed('filters.http.ext_authz.v3.ExtAuthzPerRoute', { disabled: true }) },
});
const login = onGateway([insert(extAuthz('auth')), skip], 'login');

it('tells the owner of the override and the owner of the other filter', () => {
  const texts = said([login, onGateway(insert(extAuthz('auth')), 'policy')]);
  expect(texts.map((text) => text.split(':')[0])).toEqual([
    'warning EnvoyFilter/istio-system/login',
    'warning EnvoyFilter/istio-system/policy',
  ]);
  expect(texts[0]).toMatch(
    /security: .*login also disables the filter from EnvoyFilter\/istio-system\/policy.*name the filters apart/,
  );
});

it('is quiet for other names, and without an override', () => {
  isQuiet([login, onGateway(insert(extAuthz('policy')), 'policy')]);
  isQuiet(onGateway([insert(extAuthz('auth')), insert(extAuthz('auth'))]));
});
