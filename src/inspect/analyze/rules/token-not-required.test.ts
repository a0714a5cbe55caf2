import { it } from 'vitest';
import { ruleTester } from '../../../../test/support/analyze.ts';
import { policy, source, tokenCheck } from '../../../../test/support/policies.ts';

const { fires, isQuiet } = ruleTester('token-not-required');

const check = tokenCheck('web', { issuer: 'https://login.example' });
const withToken = source({ requestPrincipals: ['*'] });

it('says that a request without a token passes', () => {
  fires(check, ['RequestAuthentication/shop/web', 'https://login.example', 'requestPrincipals']);
  fires([check, policy('db', 'ALLOW', [withToken])], ['no AuthorizationPolicy requires one']);
  fires([check, policy('web', 'ALLOW', [withToken], {}, { annotations: { 'istio.io/dry-run': 'true' } })], ['web']);
  fires([check, policy('web', 'ALLOW', [withToken, {}])], ['AuthorizationPolicy/shop/web-allow allows every request']);
});

it('is quiet once a policy asks for the token or a claim', () => {
  isQuiet([check, policy('web', 'ALLOW', [withToken])]);
  isQuiet([check, policy('web', 'DENY', [source({ notRequestPrincipals: ['*'] })])]);
  isQuiet([check, policy('web', 'ALLOW', [{ when: [{ key: 'request.auth.claims[role]', values: ['admin'] }] }])]);
});
