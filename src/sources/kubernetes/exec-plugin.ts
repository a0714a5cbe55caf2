// A kubeconfig's credential plugin, as the managed Kubernetes services use.
import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { GlassmeshError } from '../../base/error.ts';

export interface Credentials {
  readonly token?: string;
  readonly certificate?: string;
  readonly key?: string;
}

export interface ExecConfig {
  readonly apiVersion: string;
  readonly command: string;
  readonly args?: readonly string[] | null;
  readonly env?: readonly { readonly name: string; readonly value: string }[] | null;
  readonly installHint?: string;
  readonly provideClusterInfo?: boolean;
}

const PATIENCE_MS = 60_000;
const RENEW_EARLY_MS = 120_000;

/** Runs the plugin when first asked, and again when what it gave was refused, is about to expire or states no end. */
export function execCredentials(
  config: ExecConfig,
  folder: string,
  cluster: object,
): (wereRefused: boolean) => Promise<Credentials> {
  const { apiVersion, command, args, env, installHint, provideClusterInfo } = config;
  const spec = { interactive: false, cluster: provideClusterInfo ? cluster : undefined };
  const variables = {
    ...process.env,
    ...Object.fromEntries(env?.map(({ name, value }) => [name, value]) ?? []),
    KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: 'ExecCredential', spec }),
  };
  let last: { readonly credentials: Credentials; readonly expires: number } | undefined;

  return async (wereRefused) => {
    if (last && !wereRefused && Date.now() < last.expires - RENEW_EARLY_MS) return last.credentials;
    try {
      const program = command.includes('/') ? resolve(folder, command) : command;
      const { stdout } = await promisify(execFile)(program, args ?? [], { env: variables, timeout: PATIENCE_MS });
      const { token, clientCertificateData, clientKeyData, expirationTimestamp } = JSON.parse(stdout).status;
      const credentials = { token, certificate: clientCertificateData, key: clientKeyData };
      last = { credentials, expires: Date.parse(expirationTimestamp) };
      return credentials;
    } catch (error) {
      // Other messages may quote what it printed, which is a credential.
      const { stderr, code } = error as { stderr?: string; code?: unknown };
      const why = stderr?.trim() || code || 'it printed no ExecCredential';
      throw new GlassmeshError('bad-kubeconfig', `the credential plugin ${command} failed: ${why}`, {
        help: installHint,
      });
    }
  };
}
