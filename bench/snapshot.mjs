// Times `snapshot` of a small and a large mesh on a real API server.   tsx bench/snapshot.mjs
// etcd and kube-apiserver must be on the PATH.
import { buildMesh, SCENARIOS } from '../../shared/tools/lib/meshes.mjs';
import { report, timeCommand } from './measure.mjs';
import { onCluster } from './stages.mjs';

for (const services of [10, 1000]) {
  const mesh = buildMesh({ ...SCENARIOS.scoped, services });
  const { args } = await onCluster(mesh);
  const kubeconfig = args[args.indexOf('--kubeconfig') + 1];
  report(`snapshot, ${mesh.objects.length} objects`, await timeCommand('snapshot', '--kubeconfig', kubeconfig));
}
// The API servers end with this process.
process.exit();
