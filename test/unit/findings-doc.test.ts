// Runs the examples of docs/findings.md.
import { existsSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { RULES } from '../../src/inspect/analyze/rules.ts';
import { parseYaml } from '../../src/resources/yaml.ts';
import { analyzeText, onGateway } from '../support/analyze.ts';
import { toYaml } from '../support/manifests.ts';

const page = readFileSync('docs/findings.md', 'utf8');
const blockIn = (text: string, language: string) => text.split(`\`\`\`${language}\n`)[1]?.split('```')[0] ?? '';
const mesh = blockIn(page, 'yaml');
const sections = new Map(
  page
    .split('\n### ')
    .slice(1)
    .map((section) => [section.split('\n', 1)[0], section]),
);

/** One side of a diff. A first line that is a comment holds an option. */
function analyzeSide(diff: string, leftOut: string) {
  const text = diff
    .split('\n')
    .flatMap((line) => (line.startsWith(leftOut) ? [] : line.slice(1)))
    .join('\n');
  const [, option, value] = /^# --([\w-]+) (.*)/.exec(text) ?? [];
  const objects = /^apiVersion/m.test(text) ? text : onGateway(parseYaml(text));
  const options = {
    'proxy-version': { proxyVersion: value },
    'name-pattern': { namePatterns: [value] },
    target: { target: value },
  }[option];
  const found = analyzeText(toYaml([mesh, objects]), options);
  return option === 'target' ? found.filter(({ code }) => code !== 'not-in-istio') : found;
}

it('has a section for each rule, and a rule for each section', () => {
  expect([...sections.keys()].sort()).toEqual(RULES.map(({ code }) => code).sort());
});

it('starts from a mesh without findings', () => {
  expect(analyzeText(mesh)).toEqual([]);
});

it.each(RULES.map(({ code }) => code))('%s has a test, and its example fires and is mended', (code) => {
  expect(existsSync(`src/inspect/analyze/rules/${code}.test.ts`)).toBe(true);
  const diff = blockIn(sections.get(code), 'diff');
  expect(analyzeSide(diff, '+').map((finding) => finding.code)).toContain(code);
  expect(analyzeSide(diff, '-').filter((finding) => finding.code === code || finding.severity !== 'info')).toEqual([]);
});
