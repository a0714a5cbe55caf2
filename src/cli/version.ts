import manifest from '../../package.json' with { type: 'json' };

const ISTIO_VERSION = '1.29.6';

export const versionLine = `glassmesh ${manifest.version} (compatible with Istio ${ISTIO_VERSION})`;

export async function run(_operands: string[], { output }: { readonly output: string }): Promise<number> {
  const versions = { version: manifest.version, istio: ISTIO_VERSION, node: process.versions.node };
  process.stdout.write(`${output === 'json' ? JSON.stringify(versions) : versionLine}\n`);
  return 0;
}
