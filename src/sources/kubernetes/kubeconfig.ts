import { readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { dirname, resolve } from 'node:path';
import { GlassmeshError } from '../../base/error.ts';
import { isObject } from '../../envoy/json.ts';
import { parseYaml } from '../../resources/yaml.ts';
import { type Credentials, type ExecConfig, execCredentials } from './exec-plugin.ts';

/** How to reach an API server. */
export interface Access {
  readonly server: URL;
  readonly ca?: Buffer;
  readonly serverName?: string;
  readonly insecure?: boolean;
  /** Asked again from time to time, since tokens and certificates are renewed. */
  credentials(wereRefused: boolean): Credentials | Promise<Credentials>;
}

type Settings = Readonly<Record<string, string | undefined>>;
type User = Settings & { readonly exec?: ExecConfig };

const POD_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
/** Going on without one of these would reach the server as someone else, or by another way. */
const UNSUPPORTED = ['proxy-url', 'auth-provider', 'username', 'as', 'as-groups'];

/** What a cluster's entry has to tell the credential plugin. */
const PLUGIN_EXTENSION = 'client.authentication.k8s.io/exec';

const unusable = (file: string, why: string, help?: string): GlassmeshError =>
  new GlassmeshError('bad-kubeconfig', `cannot use the kubeconfig ${file}: ${why}`, { help });

function read(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (cause) {
    const message = `cannot read ${path}: ${(cause as NodeJS.ErrnoException).code}`;
    throw new GlassmeshError('bad-kubeconfig', message, { cause });
  }
}

function parse(file: string): Readonly<Record<string, unknown>> {
  const text = new TextDecoder().decode(read(file));
  try {
    const config = parseYaml(text);
    if (isObject(config)) return config;
  } catch {
    // The parser's message is dropped, because it may quote a key.
  }
  throw unusable(file, 'it is not a YAML mapping');
}

export function kubeconfigAccess(file: string, contextName?: string): Access {
  const config = parse(file);
  const named = (what: 'context' | 'cluster' | 'user', name: unknown): User => {
    const entries = [config[`${what}s`]].flat().filter(isObject);
    const found = entries.find((entry) => entry.name === name)?.[what];
    if (isObject(found)) return found as User;
    const help = `its ${what}s are: ${entries.map((entry) => entry.name).join(', ') || 'none'}`;
    throw unusable(file, name ? `it has no ${what} "${name}"` : `it names no current ${what}`, help);
  };
  const context = named('context', contextName ?? config['current-context']);
  const cluster = named('cluster', context.cluster);
  const user = context.user ? named('user', context.user) : {};
  const unsupported = UNSUPPORTED.find((setting) => cluster[setting] || user[setting]);
  if (unsupported) {
    throw unusable(file, `"${unsupported}" is not supported`, 'use a token, a client certificate or an exec plugin');
  }
  if (!/^https?:\/\//.test(String(cluster.server)) || !URL.canParse(String(cluster.server)))
    throw unusable(file, `the server of the cluster "${context.cluster}" is not a URL`);

  const folder = dirname(file);
  const bytes = (settings: Settings, name: string): Buffer | undefined => {
    const [inline, path] = [settings[`${name}-data`], settings[name]];
    if (inline) return Buffer.from(String(inline), 'base64');
    return path ? read(resolve(folder, String(path))) : undefined;
  };
  const written = (): Credentials => ({
    token: (bytes(user, 'tokenFile') ?? user.token)?.toString().trim(),
    certificate: bytes(user, 'client-certificate')?.toString(),
    key: bytes(user, 'client-key')?.toString(),
  });
  const ca = bytes(cluster, 'certificate-authority');
  const described = {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'],
    'certificate-authority-data': ca?.toString('base64'),
    config: [cluster.extensions as unknown]
      .flat()
      .filter(isObject)
      .find(({ name }) => name === PLUGIN_EXTENSION)?.extension,
  };
  return {
    server: new URL(String(cluster.server)),
    ca,
    serverName: cluster['tls-server-name'],
    insecure: String(cluster['insecure-skip-tls-verify']) === 'true',
    credentials: user.exec ? execCredentials(user.exec, folder, described) : written,
  };
}

export const isInPod = (): boolean => Boolean(process.env.KUBERNETES_SERVICE_HOST);

/** As the service account of the pod that this runs in. */
export function podAccess(folder = POD_ACCOUNT): Access {
  const { KUBERNETES_SERVICE_HOST: host = '', KUBERNETES_SERVICE_PORT: port = '443' } = process.env;
  return {
    server: new URL(`https://${isIPv6(host) ? `[${host}]` : host}:${port}`),
    ca: read(`${folder}/ca.crt`),
    credentials: () => ({ token: read(`${folder}/token`).toString().trim() }),
  };
}
