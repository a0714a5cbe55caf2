import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { delimiter, dirname, resolve } from 'node:path';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { GlassmeshError } from '../../base/error.ts';
import { type Fields, isObject } from '../../envoy/json.ts';
import { countOf, splitDocuments, withPlainLines } from '../../resources/documents.ts';
import { readYaml } from '../../resources/yaml.ts';
import type { Place } from '../../resources/yaml-events.ts';
import { readTextFile } from '../text-file.ts';
import { type Credentials, type ExecConfig, execCredentials } from './exec-plugin.ts';

/** How to reach an API server. */
export interface Access {
  readonly server: URL;
  readonly namespace?: string;
  readonly serverName?: string;
  readonly insecure?: boolean;
  /** These two are asked again from time to time, since tokens and certificates are renewed. */
  ca?(): string | undefined;
  credentials(wereRefused: boolean): Credentials | Promise<Credentials>;
}

export type Warn = (diagnostics: readonly Diagnostic[]) => void;
type Settings = Readonly<Record<string, string | undefined>>;
type Section = 'context' | 'cluster' | 'user';

/** A context, a cluster or a user. */
interface Entry {
  readonly settings: Settings & { readonly exec?: ExecConfig };
  /** That of its file, where its relative paths start. */
  readonly folder: string;
}

const POD_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
/** Going on without one of these would reach the server as someone else, or by another way. */
const UNSUPPORTED = ['proxy-url', 'auth-provider', 'username', 'as', 'as-groups'];

/** What a cluster's entry has to tell the credential plugin. */
const PLUGIN_EXTENSION = 'client.authentication.k8s.io/exec';

/** Valid YAML, but a token or a name with one of these in it is not what its author meant. */
const PASTED = ['typographic-quote', 'non-breaking-space'];

const unusable = (file: string, why: string, details?: Partial<Diagnostic>): GlassmeshError =>
  new GlassmeshError('bad-kubeconfig', `cannot use the kubeconfig ${file}: ${why}`, details);

function read(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (cause) {
    const message = `cannot read ${path}: ${(cause as NodeJS.ErrnoException).code}`;
    throw new GlassmeshError('bad-kubeconfig', message, { cause });
  }
}

/** Its first document that is not empty. As with kubectl, the later of two equal keys counts. */
function parse(file: string, warn?: Warn): Fields {
  const text = withPlainLines(readTextFile(file, 'bad-kubeconfig'));
  for (const document of splitDocuments(text)) {
    const { value, problems } = readYaml(document.text);
    const problem = problems.find(({ severity, code }) => severity === 'error' || PASTED.includes(code));
    const placeOf = ({ line, column }: Place): Pick<Diagnostic, 'file' | 'line' | 'column'> => ({
      file,
      line: countOf('\n', text.slice(0, document.offset)) + line + 1,
      column: column + 1,
    });
    if (problem) throw unusable(file, problem.message, { help: problem.help, ...placeOf(problem) });
    const duplicate = problems.find(({ code }) => code === 'duplicate-key');
    if (duplicate) warn?.([{ ...duplicate, help: 'remove one of the two', ...placeOf(duplicate) }]);
    if (isObject(value)) return value;
    if (value !== undefined && value !== null) throw unusable(file, 'it is not a YAML mapping');
  }
  return {};
}

/** One file, or a list as in KUBECONFIG, whose missing files are passed over. */
function filesIn(list: string): string[] {
  const found = existsSync(list) ? [] : list.split(delimiter).filter(existsSync);
  return found.length ? found : [list];
}

function textOf({ settings, folder }: Entry, name: string): string | undefined {
  const inline = settings[`${name}-data`];
  const path = settings[name];
  if (inline) return Buffer.from(String(inline), 'base64').toString();
  return path ? read(resolve(folder, String(path))).toString() : undefined;
}

function credentialsOf(user: Entry, cluster: Entry): Access['credentials'] {
  const written = (): Credentials => ({
    token: (textOf(user, 'tokenFile') ?? user.settings.token)?.toString().trim(),
    certificate: textOf(user, 'client-certificate'),
    key: textOf(user, 'client-key'),
  });
  // As in kubectl, a plugin is the last resort.
  if (!user.settings.exec || Object.values(written()).some(Boolean)) return written;
  const ca = textOf(cluster, 'certificate-authority');
  return execCredentials(user.settings.exec, user.folder, {
    server: cluster.settings.server,
    'tls-server-name': cluster.settings['tls-server-name'],
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    config: [cluster.settings.extensions as unknown]
      .flat()
      .filter(isObject)
      .find(({ name }) => name === PLUGIN_EXTENSION)?.extension,
  });
}

/** Of several files, the first that has a name or a current context gives it. */
export function kubeconfigAccess(list: string, contextName?: string, warn?: Warn): Access {
  const files = filesIn(list).map((file) => ({ config: parse(file, warn), folder: dirname(file) }));
  const named = (what: Section, name: unknown): Entry => {
    const entries = files.flatMap(({ config, folder }) =>
      [config[`${what}s`]]
        .flat()
        .filter(isObject)
        .map((entry) => ({ name: entry.name, settings: entry[what], folder })),
    );
    const found = entries.find((entry) => entry.name === name);
    if (isObject(found?.settings)) return found as Entry;
    const help = `its ${what}s are: ${entries.map((entry) => entry.name).join(', ') || 'none'}`;
    throw unusable(list, name ? `it has no ${what} "${name}"` : `it names no current ${what}`, { help });
  };
  const current = files.map(({ config }) => config['current-context']).find(Boolean);
  const context = named('context', contextName ?? current).settings;
  const cluster = named('cluster', context.cluster);
  const user = context.user ? named('user', context.user) : { settings: {}, folder: '.' };
  const unsupported = UNSUPPORTED.find((name) => [cluster, user].some(({ settings }: Entry) => settings[name]));
  if (unsupported) {
    throw unusable(list, `"${unsupported}" is not supported`, {
      help: 'use a token, a client certificate or an exec plugin',
    });
  }
  const server = String(cluster.settings.server);
  if (!/^https?:\/\//.test(server) || !URL.canParse(server))
    throw unusable(list, `the server of the cluster "${context.cluster}" is not a URL`);
  return {
    server: new URL(server),
    namespace: context.namespace ? String(context.namespace) : undefined,
    serverName: cluster.settings['tls-server-name'],
    insecure: String(cluster.settings['insecure-skip-tls-verify']) === 'true',
    ca: () => textOf(cluster, 'certificate-authority'),
    credentials: credentialsOf(user, cluster),
  };
}

export const isInPod = (): boolean => Boolean(process.env.KUBERNETES_SERVICE_HOST);

/** As the service account of the pod that this runs in. */
export function podAccess(folder = POD_ACCOUNT): Access {
  const { KUBERNETES_SERVICE_HOST: host = '', KUBERNETES_SERVICE_PORT: port = '443' } = process.env;
  return {
    server: new URL(`https://${isIPv6(host) ? `[${host}]` : host}:${port}`),
    ca: () => read(`${folder}/ca.crt`).toString(),
    credentials: () => ({ token: read(`${folder}/token`).toString().trim() }),
  };
}
