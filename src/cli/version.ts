import manifest from '../../package.json' with { type: 'json' };
import { ISTIO_VERSION } from '../resources/pod.ts';

export const { version } = manifest;

export const versionLine = `glassmesh ${version} (compatible with Istio ${ISTIO_VERSION})`;

export async function run(_operands: string[], { output }: { readonly output: string }): Promise<number> {
  const versions = { version, istio: ISTIO_VERSION, node: process.versions.node };
  process.stdout.write(`${output === 'json' ? JSON.stringify(versions) : versionLine}\n`);
  return 0;
}
