import manifest from '../../package.json' with { type: 'json' };

const { version } = manifest;
const ISTIO_VERSION = '1.29.6';

export async function run(_operands: string[], { output }: { readonly output: string }): Promise<number> {
  const text =
    output === 'json'
      ? JSON.stringify({ version, istio: ISTIO_VERSION, node: process.versions.node })
      : `glassmesh ${version} (compatible with Istio ${ISTIO_VERSION})`;
  process.stdout.write(`${text}\n`);
  return 0;
}
