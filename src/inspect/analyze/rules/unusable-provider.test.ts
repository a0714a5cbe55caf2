import { it } from 'vitest';
import { istio, ruleTester, WEB } from '../../../../test/support/analyze.ts';
import { policy } from '../../../../test/support/policies.ts';
import { meshConfig } from '../../../../test/support/small-mesh.ts';

const { fires, isQuiet } = ruleTester('unusable-provider');

const provider = (name: string, more = {}) => ({ name, envoyExtAuthzHttp: { service: WEB, port: 80, ...more } });
const settings = (...extensionProviders: object[]) => meshConfig({ extensionProviders });
const asking = (name: string) => policy('db', 'CUSTOM', [{}], { provider: { name } }, { name });

it('says why the provider is never asked', () => {
  fires([settings(provider('login')), asking('logn')], ['error', 'did you mean login?']);
  fires([settings(provider('login', { service: 'web' })), asking('login')], ['the service "web"']);
  fires([settings(provider('login', { port: 8080 })), asking('login')], ['cannot see port 8080']);
  const narrow = istio('Sidecar', 'default', { egress: [{ hosts: ['istio-system/*'] }] });
  fires([settings(provider('login', { failOpen: true })), asking('login'), narrow], ['no request is checked']);
});

it('is quiet for a provider that works', () => {
  isQuiet([settings(provider('login')), asking('login')]);
});
