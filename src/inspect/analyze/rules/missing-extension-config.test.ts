import { expect, it } from 'vitest';
import { extAuthz, insert, lua, onGateway, onWeb, patch, ruleTester } from '../../../../test/support/analyze.ts';

const { fires, isQuiet, said } = ruleTester('missing-extension-config');

const define = (name) => patch('EXTENSION_CONFIG', 'ADD', {}, lua(name));
const ask = (name, more = {}) =>
  insert({
    name,
    config_discovery: { config_source: { ads: {} }, type_urls: [lua('').typed_config['@type']], ...more },
  });

it('names the config that is defined and unused', () => {
  const [unused, missing] = said(onGateway([define('stamp'), ask('stamp-v2')]));
  expect(missing).toMatch(
    /^error .*"stamp-v2" has no extension config and no default_config.*"stamp" is defined.*make the names equal/,
  );
  expect(unused).toMatch(/^info /);
});

it('sees a definition for other proxies, and one of another type', () => {
  fires(
    [onWeb(define('stamp'), 'config'), onGateway(ask('stamp'))],
    ['not for these proxies', 'EnvoyFilter/shop/config'],
  );
  fires(onGateway([define('stamp'), ask('stamp', { type_urls: [extAuthz('').typed_config['@type']] })]), ['type_urls']);
});

it('only warns when there is a default', () => {
  fires(onGateway(ask('stamp', { default_config: lua('').typed_config })), ['warning']);
});

it('is quiet when the names are equal', () => {
  isQuiet([onGateway(define('stamp'), 'config'), onGateway(ask('stamp'))]);
});
