import type { Diagnostic } from '../../base/diagnostic.ts';
import { migrate } from '../../inspect/migrate/migrate.ts';
import { MIGRATE_HELP } from '../../resources/early/routing-rules.ts';
import { readFiles } from '../../sources/files.ts';
import { createFile } from '../../sources/write-file.ts';
import { reportInputs, requirePaths } from '../input/load.ts';
import type { InputOptions } from '../options.ts';
import { printDiagnostics } from '../output/diagnostics.ts';
import { printJson, write } from '../output/output.ts';
import { toYaml } from '../output/yaml.ts';
import { formatMigration } from './migrate-text.ts';

interface MigrateOptions extends Pick<InputOptions, 'filename' | 'namespace'> {
  readonly out?: string;
  readonly output: 'text' | 'json' | 'yaml';
}

export async function run(_: string[], { filename, namespace, out, output }: MigrateOptions): Promise<number> {
  const inputs = await readFiles({ paths: requirePaths(filename), namespace, target: 'glassmesh' });
  // That early kinds are not in Istio is why the user is here.
  const isSettled = ({ code, help }: Diagnostic): boolean =>
    code === 'not-in-istio' && help?.startsWith(MIGRATE_HELP) === true;
  reportInputs({ ...inputs, diagnostics: () => inputs.diagnostics().filter((each) => !isSettled(each)) });
  const migration = migrate(inputs.changes);
  const problems = migration.problems.map((each) => inputs.locate(each));
  const annotations = migration.annotations.map(({ path, ...each }) => {
    const { file, line } = inputs.place({ object: each.object, path });
    return { ...each, file, line };
  });
  const early = migration.early.map((each) => {
    const { file, line } = inputs.place({ object: each.object, path: [] });
    return { ...each, file, line };
  });
  printDiagnostics(problems);

  const manifests = migration.objects.map((each) => `---\n${toYaml(each)}`).join('');
  if (out) await createFile(out, manifests, 'name a new file with --out');
  const report = formatMigration({ ...migration, annotations, early });
  if (output === 'json') await printJson({ ...migration, annotations, early, problems });
  else if (output === 'yaml') await write(manifests);
  else if (out) await write(`${report}\nWrote ${migration.objects.length} objects to ${out}.\n`);
  else
    await write(
      `${report
        .trimEnd()
        .replace(/^/gm, '# ')
        .replace(/(?<! ) +$/gm, '')}\n${manifests}`,
    );
  const fails = [...inputs.diagnostics(), ...problems].some(({ severity }) => severity === 'error');
  return Number(fails || annotations.some(({ verdict }) => verdict === 'refuses'));
}
