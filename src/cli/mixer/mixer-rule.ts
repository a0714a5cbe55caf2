import { basename, extname } from 'node:path';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { GlassmeshError } from '../../base/error.ts';
import { TARGETS } from '../../base/target.ts';
import { convertFirstFiles, readFirstFile, subjectOf } from '../../lower/mixer/first-rules.ts';
import { SYSTEM_NAMESPACE } from '../../resources/kinds.ts';
import { Report } from '../../resources/report.ts';
import { readYaml } from '../../resources/yaml.ts';
import { readVersion } from '../../sources/file-version.ts';
import { readAll } from '../../sources/files.ts';
import { listFiles } from '../../sources/list-files.ts';
import { locateField } from '../../sources/locations.ts';
import { readText } from '../../sources/texts.ts';
import { printDiagnostics } from '../output/diagnostics.ts';
import { write } from '../output/output.ts';
import { toYaml } from '../output/yaml.ts';

interface RuleCreateOptions {
  readonly filename: string[];
  readonly name?: string;
}

const isError = ({ severity }: Diagnostic): boolean => severity === 'error';

export async function run([scope = '', written = '']: string[], options: RuleCreateOptions): Promise<number> {
  const subject = subjectOf(scope, written, SYSTEM_NAMESPACE);
  const contents = await readAll(listFiles(options.filename));
  const versions = contents.map((content) => readVersion(content, { namespace: 'default', target: TARGETS.glassmesh }));
  printDiagnostics(versions.flatMap(({ diagnostics }) => diagnostics));
  if (versions.some(({ broken }) => broken)) return 2;

  const files = versions
    .flatMap(({ documents }) => documents)
    .map((place) => {
      const report = new Report({});
      return { place, report, file: readFirstFile(readYaml(place.document.text).value, report) };
    });
  for (const { file, report } of files) {
    if (file.subject && ![written, 'namespace:ns'].includes(file.subject))
      report.at('subject').warn(`gives way to ${written}`, { code: 'no-effect' });
  }
  const first = files.find(({ file }) => file.rules?.length)?.place.file ?? '';
  const stem = basename(first, extname(first)).replace(/^mixer-rule-/, '');
  const prefix = options.name ?? (stem.startsWith(subject.name) ? stem : `${subject.name}-${stem}`);
  const objects = files.some(({ report }) => report.failed) ? [] : convertFirstFiles(files, subject, prefix);
  const found = files.flatMap(({ place, report }) => {
    const placed = { place, object: { id: undefined, prefix: [], refused: false, diagnostics: [] } };
    return report.diagnostics.map((each) => ({ ...each, ...locateField(placed, each.path ?? [], each.within) }));
  });
  printDiagnostics(found);
  if (found.some(isError)) return 1;
  if (!objects.length) throw new GlassmeshError('no-input', 'there is no rule with an aspect in the input');

  const text = objects.map((each) => `---\n${toYaml(each)}`).join('');
  const flaw = readText(text).diagnostics().find(isError);
  if (flaw)
    throw new GlassmeshError(flaw.code, `${flaw.object} would not be valid: ${flaw.message}`, { help: flaw.help });
  await write(text);
  return 0;
}
