import { expect, it } from 'vitest';
import { insert, lua, onGateway, ruleTester } from '../../../../test/support/analyze.ts';

const { fires, isQuiet, said } = ruleTester('changed-by-upgrade');

const gated = (proxyVersion) => ({ ...insert(), match: { ...insert().match, proxy: { proxyVersion } } });
const upgrade = { proxyVersion: '1.30' };

it('says which patches stop and start', () => {
  fires(onGateway(gated('^1\\.29')), ['warning', 'stops applying', 'from 1.29.6 to 1.30'], upgrade);
  fires(onGateway(gated('^1\\.30')), ['info', 'starts applying'], upgrade);
});

it('follows a patch that builds on one that stops', () => {
  expect(said(onGateway([gated('^1\\.29'), insert(lua('b'), 'GATEWAY', {}, 'stamp')]), upgrade)[1]).toContain(
    'builds on',
  );
});

it('is quiet without the option, and for a patch that covers both versions', () => {
  isQuiet(onGateway(gated('^1\\.29')));
  isQuiet(onGateway(gated('^1\\.(29|30)')), upgrade);
});
