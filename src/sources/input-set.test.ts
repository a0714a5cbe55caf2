import { describe, expect, test } from 'vitest';
import { InputSet } from './input-set.ts';
import { load, readText } from './texts.ts';

const rule = (name, host = 'web') => `apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata:
  name: ${name}
spec:
  host: ${host}
  subsets:
  - name: v1
`;
const file = (...documents) => documents.join('---\n');
const TWO = file(rule('a'), rule('b'));

function session(text) {
  const set = new InputSet({ target: 'glassmesh' });
  const inputs = load(set, [{ name: 'f', text }]);
  const save = (next) => {
    const { changes } = set.apply(
      new Map([['f', next === undefined ? undefined : set.read({ name: 'f', text: next })]]),
      ['f'],
    );
    return changes.filter(({ kind }) => kind !== 'Namespace').map(({ type, id }) => `${type} ${id.split('/').at(-1)}`);
  };
  return { set, inputs, save, codes: () => inputs.diagnostics().map(({ code }) => code) };
}

describe('files as people have them', () => {
  const object = {
    apiVersion: 'networking.istio.io/v1',
    kind: 'DestinationRule',
    spec: { host: 'web', subsets: [{ name: 'v1' }] },
  };
  const items = ['a', 'b'].map((name) => ({ ...object, metadata: { name } }));
  const asItem = (text) => `- ${text.trimEnd().replaceAll('\n', '\n  ')}\n`;
  test.each([
    ['CR', TWO.replaceAll('\n', '\r')],
    ['CRLF', TWO.replaceAll('\n', '\r\n')],
    ['empty and comment-only documents', `---\n# note\n---\n\n---\n${TWO}...\n---\n`],
    ['a List in JSON', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, null, '\t')],
    ['JSON lines', items.map((item) => JSON.stringify(item)).join('\n')],
    [
      "kubectl's List",
      `apiVersion: v1\nitems:\n${asItem(rule('a'))}${asItem(rule('b'))}kind: List\nmetadata:\n  resourceVersion: ""\n`,
    ],
    [
      'what a server adds',
      TWO.replaceAll('metadata:', 'status: {x: 1}\nmetadata:\n  uid: u\n  managedFields: [{manager: m}]'),
    ],
    [
      'documents that are no manifests',
      file('kind: Deployment\nreplicas: 1\n', 'apiVersion: v2\nname: chart\n', '- op: add\n', TWO),
    ],
  ])('%s', (_, text) => {
    const inputs = readText(text);
    expect(inputs.diagnostics()).toEqual([]);
    expect(inputs.changes).toEqual(readText(TWO).changes);
  });

  test.each([
    ['unknown-kind', rule('a').replace('DestinationRule', 'Ｄｅｓｔ').replace('networking.istio.io/', '')],
    ['not-an-object', `// exported\n${JSON.stringify(items[0])}`],
    ['markdown-fence', `\`\`\`yaml\n${rule('a')}\`\`\`\n`],
    ['missing-separator', `${rule('a')}...\n${rule('b')}`],
  ])('%s is reported', (code, text) =>
    expect(readText(text).diagnostics()).toMatchObject([{ code, line: expect.any(Number) }]),
  );

  test('of the same object twice, the later counts', () => {
    const inputs = readText(file(rule('a'), rule('a', 'other')));
    expect(inputs.changes[0].resource.spec.host).toBe('other');
    expect(inputs.diagnostics()).toMatchObject([
      { code: 'duplicate-object', line: 13, message: expect.stringContaining('input.yaml:4') },
    ]);
  });
});

describe('locations', () => {
  test('a finding has its line, column and excerpt', () => {
    expect(readText(file(rule('a'), rule('b', 'a_b'))).diagnostics()).toMatchObject([
      {
        file: 'input.yaml',
        line: 15,
        column: 3,
        length: 4,
        excerpt: '  host: a_b',
        object: 'DestinationRule/default/b',
      },
    ]);
  });

  test('they follow a document that moves', () => {
    const { inputs, save } = session(TWO);
    expect(save(`# one\n# two\n${TWO}`)).toEqual([]);
    expect(inputs.locate({ object: 'DestinationRule/default/b', path: ['spec', 'subsets', 0] }).line).toBe(19);
  });

  test.each([
    'apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata:\n  key: hunter2!\n',
    'apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  key: *hunter2\n',
    'apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  key: !hunter2 x\n',
    'apiVersion: v1\ndata:\n  key: "hunter2\n',
    '{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "A"}, "stringData": {"key": "hunter2"}}',
  ])("a Secret's data is never shown: %j", (text) => {
    const diagnostics = readText(text).diagnostics();
    expect(diagnostics).toMatchObject([{ severity: 'error', line: expect.any(Number) }]);
    expect(JSON.stringify(diagnostics)).not.toContain('hunter2');
  });
});

describe('edits', () => {
  test('only the document that changed is read again', () => {
    const { set, save } = session(TWO);
    const documents = (text) => set.read({ name: 'f', text }).documents.map(({ document }) => document);
    const edited = file(rule('c'), rule('a', 'other'), rule('b'));
    expect(documents(edited)[2]).toBe(documents(TWO)[1]);
    expect(save(edited).sort()).toEqual(['put a', 'put c']);
  });

  test('a refused version leaves the last good one, and the compiler hears when that ends', () => {
    const { save } = session(TWO);
    expect(save(file(rule('a', 'a_b'), rule('b')))).toEqual(['refuse a']);
    expect(save(TWO)).toEqual(['put a']);
    expect(save(file(rule('c', 'a_b'), TWO))).toEqual(['refuse c']);
    expect(save(TWO)).toEqual(['delete c']);
  });

  test('a deleted document or file takes its objects with it', () => {
    const { save } = session(file(TWO, rule('c')));
    expect(save(file(rule('b'), rule('c')))).toEqual(['delete a']);
    expect(save(rule('b'))).toEqual(['delete c']);
    expect(save(undefined)).toEqual(['delete b']);
  });

  test.each([
    ['yaml-syntax', `${rule('a', 'other')}---\nspec: [`],
    ['file-empty', ''],
    ['file-cut-short', TWO.slice(0, TWO.indexOf('host: web') + 8)],
    ['file-cut-short', TWO.slice(0, TWO.indexOf('  subsets'))],
    ['objects-kept', file(rule('a').replace('  name: a\n', '  labels: {}\n'), rule('b'))],
  ])('%s changes nothing', (code, text) => {
    const { save, codes } = session(TWO);
    expect(save(text)).toEqual([]);
    expect(codes()).toContain(code);
    expect(save(TWO)).toEqual([]);
    expect(codes()).toEqual([]);
  });

  test('no first part of a file is taken at once', () => {
    for (let length = 0; length < TWO.lastIndexOf('  - name'); length++) {
      const { set, save } = session(TWO);
      const text = TWO.slice(0, length);
      if (!set.read({ name: 'f', text }).doubtful) expect(save(text), text).toEqual([]);
    }
  });
});
