import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../test/support/cli.ts';
import { readFiles } from './files.ts';

const SERVICE = `apiVersion: v1
kind: Service
metadata:
  name: web
  labels:
    app: web
spec:
  selector:
    app: web
  ports:
  - name: http
    port: 80
  publishNotReadyAddresses: true
`;
const RULE =
  'apiVersion: networking.istio.io/v1\nkind: DestinationRule\nmetadata:\n  name: web\nspec:\n  host: "web"\n';
const CLEAN = `${SERVICE}---\n${RULE}`;

type Files = Record<string, string | Buffer | { link: string }>;

async function read(files: Files) {
  const folder = temporaryFolder();
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof content === 'object' && 'link' in content) symlinkSync(content.link, path);
    else writeFileSync(path, content);
  }
  return readFiles({ paths: [folder], target: 'glassmesh' });
}

const one = (text: string | Buffer): Files => ({ 'mesh.yaml': text });
const edited = (from: string | RegExp, to: string) => one(CLEAN.replace(from, to));
const beside = (name: string, text: string | Buffer): Files => ({ ...one(CLEAN), [name]: text });
const withSettings = (line: string) =>
  one(
    `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: istio, namespace: istio-system}\ndata:\n  mesh: |\n    accessLogFile: a\n    ${line}\n`,
  );
const inUtf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le');

test.each<[string, Files]>([
  ['a byte-order mark and CRLF', one(`\ufeff${CLEAN.replaceAll('\n', '\r\n')}`)],
  ['two such files joined', one([SERVICE, RULE].map((text) => `\ufeff---\n${text}`).join(''))],
  ['a comment before a directive', one(`# ours\n%YAML 1.1\n---\n${CLEAN}`)],
  [
    'an anchor and a merge key',
    one(CLEAN.replace('labels:', 'labels: &web').replace('selector:\n    app: web', 'selector: {<<: *web}')),
  ],
  ['yes and an octal number', one(CLEAN.replace('true', 'yes').replace('80', '0120'))],
  ['an empty List', beside('none.yaml', 'apiVersion: v1\nitems: []\nkind: List\nmetadata:\n  resourceVersion: ""\n')],
  ['spaces and accents in names', { 'mes règles/à b.YML': CLEAN }],
  [
    'links',
    { '.data/a.yaml': CLEAN, 'a.yaml': { link: '.data/a.yaml' }, again: { link: '.' }, dead: { link: 'none' } },
  ],
  [
    'a kustomization',
    beside(
      'kustomization.yaml',
      'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [mesh.yaml]\n',
    ),
  ],
  ['values with a kind', beside('values.yaml', 'kind: Deployment\nmetadata:\n  labels: {a: b}\n')],
  ['values that are no YAML', beside('values-prod.yaml', 'hpa:\n  apiVersion: {{ .a }}\n\tkind: b\n')],
  ['values in UTF-16', beside('values.yaml', inUtf16('a: 1\n'))],
  ["another tool's tags", beside('stack.yaml', 'Resources:\n  A:\n    kind: !Ref B\n')],
  ["another tool's JSON", beside('drive.json', '{"metadata": {}, "kind": "drive#file"}')],
  ['a binary file', beside('cache.json', Buffer.from([0x1f, 0x8b, 0, 0, 3, 200]))],
  ['manifests that are named like values', { 'values.yaml': CLEAN }],
])('the same as a clean file: %s', async (_, files) => {
  const inputs = await read(files);
  expect(inputs.diagnostics()).toEqual([]);
  expect(inputs.changes).toEqual((await read(one(CLEAN))).changes);
});

test.each<[string, number, string, Files]>([
  ['yaml-tab', 6, 'tab', edited('    app', '\tapp')],
  ['typographic-quote', 20, 'quote', edited('"web"', '“web”')],
  ['typographic-quote', 20, 'quote', edited('"web"', '"web”')],
  ['typographic-quote', 14, 'dash', edited('---', '—')],
  ['unrendered-template', 4, 'Helm', edited('name: web', 'name: {{ include "a" . }}')],
  ['unrendered-template', 12, 'Helm', edited('80', '{{ .Values.port }}')],
  ['unrendered-template', 20, 'Helm', edited('"web"', 'web-{{ $name }}')],
  ['unrendered-template', 1, 'Helm', one(`{{/*\na\nb\nc\n*/}}\n${CLEAN}`)],
  ['unrendered-template', 1, 'not in the input', beside('kustomization.yaml', 'resources: [../base]\n')],
  ['yaml-tab', 2, 'tab', beside('kustomization.yaml', 'patches:\n\t- path: a.yaml\n')],
  ['yaml-tab', 8, 'tab', withSettings('defaultConfig:\n    \tconcurrency: 1')],
  ['typographic-quote', 7, 'quote', withSettings('accessLogFormat: “a”')],
  ['duplicate-key', 7, 'duplicate', withSettings('accessLogFile: b')],
  ['duplicate-key', 13, 'duplicate', edited('port: 80', 'port: 80\n    port: 81')],
  ['duplicate-key', 14, 'duplicate', one(`${SERVICE}apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: a}\n`)],
  ['duplicate-object', 4, 'twice', beside('other.yaml', RULE)],
  ['unknown-kind', 16, 'does not exist', edited('DestinationRule', 'destinationrule')],
  ['unknown-kind', 2, 'does not exist', one('apiVersion: v1\nkind: list\nitems: []\n')],
  ['unknown-field', 1, 'ApiVersion', one('ApiVersion: v1\nKind: Service\nMetadata: {name: a}\n')],
  ['unknown-version', 1, 'apiVersion', one(SERVICE.replace('apiVersion: v1\n', ''))],
  ['file-encoding', 1, 'UTF-16', one(inUtf16(CLEAN))],
  ['file-encoding', 1, 'UTF-16', one(inUtf16(CLEAN).swap16())],
  ['yaml-syntax', 14, 'separate', edited('---', '----')],
  [
    'yaml-syntax',
    12,
    'merge conflict',
    edited('    port: 80\n', '<<<<<<< ours\n    port: 80\n=======\n    port: 81\n>>>>>>> theirs\n'),
  ],
])('%s at line %i names the cause: %s', async (code, line, words, files) => {
  expect((await read(files)).diagnostics()[0]).toMatchObject({ code, line, message: expect.stringContaining(words) });
});

const PATCH = 'apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {ports: [{port: 81}]}\n';

test.each<[string, Files]>([
  ['patches: [{path: patch.yaml}]', {}],
  ['patchesStrategicMerge: [./patch.yaml, "kind: Service"]', {}],
  ['patchesJson6902: [{path: patch.yaml}, {path: mesh.yaml}]', {}],
  ['configMapGenerator: [{name: a, files: [key=patch.yaml]}]', {}],
  ['transformers: [t.yaml]', { 't.yaml': 'apiVersion: builtin\nkind: PatchTransformer\npath: patch.yaml\n' }],
  [
    'patches: [{path: patch.yaml}]',
    {
      'prod/Kustomization': 'resources: [..]\npatches:\n- path: a.yaml\n',
      'prod/a.yaml': 'kind: Service\nmetadata: 1',
    },
  ],
])('what a kustomization names in %s is no object, and one warning says so', async (field, more) => {
  const inputs = await read({
    ...beside('kustomization.yaml', `resources: [mesh.yaml]\n${field}\n`),
    'patch.yaml': PATCH,
    ...more,
  });
  expect(inputs.changes).toEqual((await read(one(CLEAN))).changes);
  expect(inputs.diagnostics()).toMatchObject([
    { severity: 'warning', line: 2, help: expect.stringContaining('kustomize build') },
  ]);
});
