import { expect, test } from 'vitest';
import { shownText } from './shown-text.ts';

const shown = (text: string) => shownText(text, [[]]);

test('a document without credentials is shown as it was written', () => {
  const text =
    '# Why.\nkind: Service\nspec:   { ports: [{ port: 0x50, name: "http" }] }  # And how.\nnote: |\n  a\n\n  b\nempty:\n';
  expect(shown(text)).toBe(text);
});

test.each([
  ['a header', 'headers:\n  - key: x-api-key\n    value: hunter2\nlast: 1\n'],
  ['a header in JSON', '{"key": "authorization", "value": "hunter2",\n"last": 1}\n'],
  ['a number', 'containers:\n  - env: [{ name: PIN, value: 27182818 }]\nlast: 1\n'],
  ["a container's environment", 'containers:\n  - env: [{ name: STRIPE, value: hunter2 }]\nlast: 1\n'],
  ["a container's arguments", 'initContainers:\n  - args: [-p, hunter2]\nlast: 1\n'],
  ['a script', 'code: |\n  local a = 1\n  local token = "hunter2"\nlast: 1\n'],
  ['a script in quotes', 'code: "local a = 1\\nlocal token = \\"hunter2\\""\nlast: 1\n'],
  ['a folded text', 'password: >\n  hunter2\n  hunter2\nlast: 1\n'],
  ['an anchor', 'shared: &it hunter2\npassword: *it\nlast: 1\n'],
  ['a merged mapping', 'shared: &it { value: hunter2 }\nheader: { <<: *it, key: x-token }\nlast: 1\n'],
  ['a key that is written twice', 'password: hunter2\npassword: "1"\nlast: 1\n'],
  ['a comment', '# password: "hunter2"\nlast: 1\n'],
  [
    "kubectl's copy",
    'annotations:\n  kubectl.kubernetes.io/last-applied-configuration: |\n    {"a":"hunter2"}\nlast: 1\n',
  ],
  ["a ConfigMap's data", 'kind: ConfigMap\ndata: { url: hunter2 }\nlast: 1\n'],
])('it hides %s, and moves no line', (_, text) => {
  const lineOfLast = (each = '') =>
    each.split('\n').findIndex((line) => line.includes('last"') || line.startsWith('last'));
  expect(shown(text)).toContain('[redacted]');
  expect(shown(text)).not.toMatch(/hunter2|27182818/);
  expect(lineOfLast(shown(text))).toBe(lineOfLast(text));
});

test('the rest of a script stays', () => {
  expect(shown('code: |\n  local a = 1\n  local token = "hunter2"\n')).toBe(
    'code: |\n  local a = 1\n  local token = "[redacted]"\n',
  );
});

test("in a List, it hides the objects that are not the mesh's", () => {
  const text = 'kind: List\nitems:\n  - { kind: Database, dsn: hunter2 }\n  - { kind: Service, name: web }\n';
  expect(shownText(text, [['items', 1]])).toBe(
    'kind: List\nitems:\n  - { kind: [redacted], dsn: [redacted] }\n  - { kind: Service, name: web }\n',
  );
});

test('what cannot be parsed is not shown', () => {
  expect(shown('password: [hunter2')).toBeUndefined();
});
