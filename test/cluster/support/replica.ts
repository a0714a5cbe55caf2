import { CLI } from '../../support/mesh.ts';
import { useCluster } from './cluster.ts';
import { startDaemon, until } from './programs.ts';

/** An object that the validation webhook refuses, and the API server alone does not. */
const INVALID = { apiVersion: 'networking.istio.io/v1', kind: 'VirtualService', metadata: { name: 'probe' }, spec: {} };

const portAfter = (label: string, output: string) => Number(new RegExp(`${label}.*:(\\d+)`).exec(output)?.[1]);

/**
 * Runs the built `serve` under the chart's service account, until it is stopped. With `webhooks`, it listens where the
 * chart's webhooks point, and this resolves once the API server reaches it there.
 */
export async function startReplica({ args = [], webhooks = false }: { args?: string[]; webhooks?: boolean } = {}) {
  const cluster = useCluster();
  const flags = [
    '--kubeconfig',
    await cluster.kubeconfigOf('istio-system', 'glassmesh'),
    '--plaintext-xds',
    '127.0.0.1:0',
  ];
  if (webhooks) flags.push('--webhooks', `${await cluster.serviceAddress()}:443`);
  const program = startDaemon(process.execPath, [CLI, 'serve', ...flags, ...args]);
  const refuses = () =>
    cluster.api
      .call('POST', '/apis/networking.istio.io/v1/namespaces/default/virtualservices?dryRun=All', INVALID)
      .then(
        () => false,
        ({ message }) => message.includes('denied the request'),
      );
  try {
    await until('the admin API', () => program.output().includes('admin API:') || program.hasEnded());
    if (program.hasEnded()) throw new Error('it ended');
    if (webhooks) await until('the webhooks', refuses);
  } catch (cause) {
    await program.stop('SIGKILL');
    throw new Error(`serve did not start:\n${program.output()}`, { cause });
  }
  return {
    ...program,
    /** Ports. */
    xds: portAfter('xDS, (?:mutual )?TLS', program.output()),
    plaintextXds: portAfter('xDS, plaintext', program.output()),
    /** A URL. */
    admin: `http://127.0.0.1:${portAfter('admin API', program.output())}`,
    leads: () => /is now the leader(?![\s\S]*no longer)/.test(program.output()) && !program.hasEnded(),
  };
}

export type Replica = Awaited<ReturnType<typeof startReplica>>;
