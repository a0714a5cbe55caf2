import { prepareSigning } from '../../identity/certificate.ts';
import { isInPod } from '../../sources/kubernetes/kubeconfig.ts';
import { compileOnFirstCall, tuneForServing } from '../tune-runtime.ts';
import type { ServeOptions } from './serve-options.ts';
import { addressOf } from './serve-report.ts';

export async function run(_operands: string[], options: ServeOptions): Promise<number> {
  tuneForServing();
  prepareSigning();
  const common = {
    xds: addressOf(options.xds, '--xds'),
    admin: addressOf(options.admin, '--admin'),
    plaintextXds: addressOf(options.plaintextXds, '--plaintext-xds'),
    certificateLifetimeSeconds: options.certificateLifetime,
  };
  const onCluster = options.kubeconfig !== undefined || (!options.filename && isInPod());
  const { serve } = await (onCluster ? import('./serve-cluster.ts') : import('./serve-files.ts'));
  compileOnFirstCall();
  await serve(options, common);
  return 0;
}
