import { redact } from '../envoy/redact.ts';
import { idOf } from '../resources/kinds.ts';
import { connect } from '../sources/kubernetes/api.ts';
import { takeSnapshot } from '../sources/kubernetes/snapshot.ts';
import { writePrivately } from '../sources/write-file.ts';
import { printDiagnostics } from './output/diagnostics.ts';
import { write } from './output/output.ts';
import { toYaml } from './output/yaml.ts';

interface SnapshotOptions {
  readonly kubeconfig: string;
  readonly context?: string;
  readonly out?: string;
}

export async function run(_operands: string[], { kubeconfig, context, out }: SnapshotOptions): Promise<number> {
  const { manifests, gaps } = await takeSnapshot(connect(kubeconfig, context, printDiagnostics));
  printDiagnostics(gaps);
  const documents = manifests.map((resource) => {
    const shown = redact(resource);
    const message = `${idOf(resource)} holds what looks like a credential, which the snapshot leaves out`;
    if (shown !== resource) printDiagnostics([{ code: 'redacted', severity: 'info', message }]);
    return toYaml(shown);
  });
  const text = documents.join('---\n');
  await (out === undefined ? write(text) : writePrivately(out, text));
  return 0;
}
