// A kubeconfig's credential plugin, as the managed Kubernetes services use.
import { type ExecFileException, execFile } from 'node:child_process';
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

/** The error's own message may quote what the plugin printed, which is a credential. */
function whyFailed(error: unknown): string {
  const { killed, code } = error as ExecFileException;
  if (killed) return `it did not end within ${PATIENCE_MS / 1000} s`;
  if (code === 'ENOENT') return 'it is not installed';
  return typeof code === 'number' ? `it ended with status ${code}` : (code ?? 'it printed no ExecCredential');
}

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
      const running = promisify(execFile)(program, args ?? [], { env: variables, timeout: PATIENCE_MS });
      // It cannot ask anything, but it may tell its user where to sign in.
      running.child.stdin?.end();
      running.child.stderr?.on('data', (chunk) => process.stderr.write(chunk));
      const { status } = JSON.parse((await running).stdout);
      const credentials = { token: status.token, certificate: status.clientCertificateData, key: status.clientKeyData };
      if (!credentials.token && !credentials.certificate) throw new Error('no credential');
      last = { credentials, expires: Date.parse(status.expirationTimestamp) };
      return credentials;
    } catch (error) {
      throw new GlassmeshError('bad-kubeconfig', `the credential plugin ${command} failed: ${whyFailed(error)}`, {
        help: installHint,
      });
    }
  };
}
