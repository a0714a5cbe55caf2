import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startBackend } from '../../../test/support/backend.ts';
import { temporaryFolder } from '../../../test/support/cli.ts';
import { selfSignedCertificate } from '../../identity/self-signed.ts';
import { connect, KubeApi } from './api.ts';
import { execCredentials } from './exec-plugin.ts';
import { kubeconfigAccess } from './kubeconfig.ts';

const [server, client] = await Promise.all([selfSignedCertificate(['api.test']), selfSignedCertificate(['someone'])]);

/** Calls a server that says who called. */
async function callAs(user: object, cluster: object = {}, files: Record<string, string> = {}) {
  const tls = {
    cert: server.certificate,
    key: server.key,
    ca: client.certificate,
    requestCert: true,
    rejectUnauthorized: false,
  };
  const backend = await startBackend(({ headers, socket, url }, response) => {
    response.end(JSON.stringify(`${url} ${socket.authorized ? 'certificate' : headers.authorization}`));
  }, tls);
  onTestFinished(backend.close);
  const trust = { 'certificate-authority-data': btoa(server.certificate), 'tls-server-name': 'api.test' };
  const config = {
    'current-context': 'a',
    contexts: [{ name: 'a', context: { cluster: 'b', user: 'c' } }],
    clusters: [{ name: 'b', cluster: { server: `https://${backend.address}/prefix/`, ...trust, ...cluster } }],
    users: [{ name: 'c', user }],
  };
  const folder = temporaryFolder();
  for (const [name, text] of Object.entries({ config: `\ufeff${JSON.stringify(config)}`, ...files }))
    writeFileSync(join(folder, name), text);
  return connect(join(folder, 'config')).call('GET', '/api');
}

const plugin = (script: string) => ({
  exec: {
    apiVersion: 'client.authentication.k8s.io/v1',
    command: process.execPath,
    args: ['-p', script],
    env: [{ name: 'WHO', value: 'plugin' }],
  },
});

test('takes a token, a token file, a client certificate or a credential plugin', async () => {
  expect(await callAs({ token: 'inline' })).toBe('/prefix/api Bearer inline');
  expect(await callAs({ tokenFile: 'token' }, {}, { token: 'beside\n' })).toBe('/prefix/api Bearer beside');
  const pair = { 'client-certificate-data': btoa(client.certificate), 'client-key': 'key.pem' };
  expect(await callAs(pair, {}, { 'key.pem': client.key })).toBe('/prefix/api certificate');
  expect(await callAs(plugin('JSON.stringify({status: {token: process.env.WHO}})'))).toBe('/prefix/api Bearer plugin');
});

test('a written token goes before a plugin, and a plugin that reads its input finds it ended', async () => {
  const reading = plugin('JSON.stringify({status: {token: "read" + fs.readFileSync(0)}})');
  expect(await callAs({ ...reading, token: 'inline' })).toBe('/prefix/api Bearer inline');
  expect(await callAs(reading)).toBe('/prefix/api Bearer read');
});

test("a list of files is merged: the first of a name counts, with paths from its own file's folder", async () => {
  const folder = temporaryFolder();
  const files = {
    empty: '',
    'a/config': '{current-context: x, users: [{name: me, user: {tokenFile: token}}]}',
    'a/token': 'first',
    'b/config': `{current-context: other, users: [{name: me, user: {token: second}}],
      contexts: [{name: x, context: {cluster: c, user: me, namespace: shop}}],
      clusters: [{name: c, cluster: {server: "https://api.test"}}]}`,
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const list = ['absent', 'empty', 'a/config', 'b/config'].map((name) => join(folder, name));
  const access = kubeconfigAccess(list.join(delimiter));
  expect([access.namespace, (await access.credentials(false)).token]).toEqual(['shop', 'first']);
});

test('a plugin whose token was refused is asked again before that expires, and a busy server is waited for', async () => {
  const answers = [401, 503, 200];
  const backend = await startBackend(
    (_, response) => response.writeHead(answers.shift(), { 'retry-after': '0.01' }).end('{}'),
    { cert: server.certificate, key: server.key },
  );
  onTestFinished(backend.close);
  const { exec } = plugin('JSON.stringify({status: {token: String(process.pid), expirationTimestamp: "2999-01-01"}})');
  const api = new KubeApi({
    server: new URL(`https://${backend.address}`),
    insecure: true,
    credentials: execCredentials(exec, '.', {}),
  });
  await expect(api.call('GET', '/api')).rejects.toThrow('401');
  await api.call('GET', '/api');
  const [first, second, third] = backend.requests.map(({ headers }) => headers.authorization);
  expect([first === second, second === third]).toEqual([false, true]);
});

test.each([
  [
    'a server that it does not trust',
    { token: 'x' },
    { 'certificate-authority-data': btoa(client.certificate) },
    {},
    'self-signed certificate',
  ],
  ['a setting that it cannot honour', { token: 'x', as: 'admin' }, {}, {}, '"as" is not supported'],
  ['a missing file', { tokenFile: 'absent' }, {}, {}, 'absent: ENOENT'],
  ['a damaged key', { 'client-certificate-data': 'eA==', 'client-key-data': 'eA==' }, {}, {}, 'cannot be used'],
  ['a plugin that prints something else', plugin('"hunter2"'), {}, {}, /printed no ExecCredential$/],
  ['a plugin that gives no credential', plugin('JSON.stringify({status: {}})'), {}, {}, /printed no ExecCredential$/],
  ['a plugin that fails', plugin('process.exit(3)'), {}, {}, /ended with status 3$/],
  ['broken YAML', {}, {}, { config: 'token: "hunter2' }, /invalid YAML: [a-z ]+$/],
  ['a tab', {}, {}, { config: '# ours\n---\nusers:\n\t- name: a' }, 'indented with a tab'],
  ['a typographic quote', {}, {}, { config: 'token: “a”' }, 'typographic quote'],
  ['UTF-16', {}, {}, { config: Buffer.from('\ufeffusers: []', 'utf16le') }, 'UTF-16'],
  ['no context', {}, {}, { config: 'contexts: []' }, 'names no current context'],
])('says what is wrong with %s', async (_, user, cluster, files, message) => {
  await expect(callAs(user, cluster, files)).rejects.toMatchObject({
    name: 'GlassmeshError',
    message: expect.stringMatching(message),
  });
});

test('a duplicate key gets a warning at its line, and the later value counts', () => {
  const file = join(temporaryFolder(), 'config');
  const cluster = '- name: b\n  cluster:\n    server: https://old.test\n    server: https://new.test\n';
  writeFileSync(file, `---\ncontexts: [{ name: a, context: { cluster: b } }]\nclusters:\n${cluster}`);
  const warnings = [];
  expect(kubeconfigAccess(file, 'a', (found) => warnings.push(...found)).server.host).toBe('new.test');
  expect(warnings).toMatchObject([{ code: 'duplicate-key', severity: 'warning', file, line: 7 }]);
});
