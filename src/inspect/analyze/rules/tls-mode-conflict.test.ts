import { it } from 'vitest';
import { istio, ruleTester } from '../../../../test/support/analyze.ts';
import { peers, selecting } from '../../../../test/support/policies.ts';

const { fires, isQuiet } = ruleTester('tls-mode-conflict');

const rule = (spec: object) => istio('DestinationRule', 'web', { host: 'web', ...spec });
const mode = (mode: string) => ({ trafficPolicy: { tls: { mode } } });

it('names both objects and the fix', () => {
  fires(
    [rule(mode('DISABLE')), peers('web', 'STRICT')],
    ['error DestinationRule/shop/web', 'PeerAuthentication/shop/web (STRICT)', 'port 8080', 'remove the tls block'],
  );
  fires([rule(mode('ISTIO_MUTUAL')), peers('web', 'DISABLE')], ['accepts only plaintext']);
});

it('finds a mode in a subset, on a port, and for a wildcard host', () => {
  const strict = istio('PeerAuthentication', 'all', { mtls: { mode: 'STRICT' } }, { namespace: 'istio-system' });
  fires([rule({ subsets: [{ name: 'v1', labels: { version: 'v1' }, ...mode('SIMPLE') }] }), strict], ['SIMPLE']);
  fires([rule({ trafficPolicy: { portLevelSettings: [{ port: { number: 80 }, tls: {} }] } }), strict], ['DISABLE']);
  fires([rule({ host: '*.local', ...mode('DISABLE') }), strict], ['PeerAuthentication/istio-system/all', 'db.shop']);
});

it('is quiet where the port takes what is sent', () => {
  isQuiet([rule(mode('DISABLE'))]);
  isQuiet([rule(mode('ISTIO_MUTUAL')), peers('web', 'STRICT')]);
  isQuiet([rule({ subsets: [{ name: 'v2', labels: { version: 'v2' }, ...mode('DISABLE') }] }), peers('web', 'STRICT')]);
  const exception = { ...selecting('web'), mtls: { mode: 'STRICT' }, portLevelMtls: { 8080: { mode: 'DISABLE' } } };
  isQuiet([rule(mode('DISABLE')), istio('PeerAuthentication', 'web', exception)]);
});
