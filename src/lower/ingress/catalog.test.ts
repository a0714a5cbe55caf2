import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { SERVICE_SETTINGS } from './alb/load-balancer.ts';
import { CATALOG, classify, namesIn } from './catalog.ts';
import { annotationsPage } from './catalog-page.ts';

it('is what the docs say, however their tables are padded', () => {
  const unpadded = (page: string) => page.replace(/ *\| */g, '|').replace(/-{3,}/g, '---');
  expect(unpadded(readFileSync('docs/ingress-annotations.md', 'utf8'))).toBe(unpadded(annotationsPage()));
});

it.each(['nginx', 'alb'] as const)('classes each annotation of %s once', (controller) => {
  const names = CATALOG[controller].flatMap(namesIn);
  expect(names).toEqual([...new Set(names)]);
});

it('has a test on real Envoy for each annotation that works there', () => {
  const files = readdirSync('test/system').filter((name) => name.startsWith('ingress-'));
  const tests = files.map((name) => readFileSync(`test/system/${name}`, 'utf8')).join();
  const working = Object.values(CATALOG).flatMap((rows) =>
    rows.filter(([, verdict]) => verdict === 'works').flatMap(namesIn),
  );
  const isUsed = (name: string) =>
    tests.includes(`'${name.replace('*', '')}${name.endsWith('*') ? '' : "'"}`) || tests.includes(` ${name}: `);
  expect(working.filter((name) => !isUsed(name) && !(name in SERVICE_SETTINGS))).toEqual([]);
});

it('refuses for a guard only while it asks for something', () => {
  const verdicts = [
    classify('nginx', { name: 'enable-modsecurity', value: 'true' }),
    classify('nginx', { name: 'enable-modsecurity', value: 'false' }),
    classify('alb', { name: 'mutual-authentication', value: '[{"mode": "off"}, {"mode": "verify"}]' }),
    classify('alb', { name: 'mutual-authentication', value: '[{"port": 443, "mode": "off"}]' }),
  ];
  expect(verdicts.map(({ verdict }) => verdict)).toEqual(['refuses', 'no-meaning', 'refuses', 'no-meaning']);
});
