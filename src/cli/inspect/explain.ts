import type { Diagnostic } from '../../base/diagnostic.ts';
import { GlassmeshError } from '../../base/error.ts';
import type { Explanation } from '../../inspect/explain/explanation.ts';
import { nearest } from '../../resources/nearest.ts';
import { ask } from '../input/ask.ts';
import type { InputOptions } from '../options.ts';
import { printDiagnostics } from '../output/diagnostics.ts';
import { printJson, write } from '../output/output.ts';
import { formatExplanation } from './explain-text.ts';

interface ExplainOptions extends InputOptions {
  readonly proxy?: string;
  readonly output: 'text' | 'json';
}

async function printHelp(code: string, output: ExplainOptions['output']): Promise<void> {
  const { allCodes, explainCode } = await import('../../inspect/analyze/codes.ts');
  const help = explainCode(code);
  if (help === undefined) {
    const meant = nearest(code, allCodes());
    throw new GlassmeshError('unknown-code', `no finding has the code "${code}"`, {
      help: meant ? `did you mean ${meant}?` : 'to explain an object, name its files with -f, or a mesh with --server',
    });
  }
  await (output === 'json'
    ? printJson({ code, help })
    : write(`${code}\n\n${help.replace(/(.{1,100})(?: +|$)/g, '$1\n')}`));
}

/** An object without rows would otherwise leave no trace in the JSON. */
function idleNotices({ objects }: Explanation): Diagnostic[] {
  return objects.flatMap(({ object, idle, file, line, column, source }) => {
    const message = `${object} does nothing: ${idle}`;
    return idle ? { code: 'no-outcomes', severity: 'info', message, object, file, line, column, source } : [];
  });
}

export async function run([object]: string[], options: ExplainOptions): Promise<number> {
  const { filename, server, kubeconfig, namespace, proxy, output } = options;
  if (object !== undefined && !filename && !server && !kubeconfig) {
    await printHelp(object, output);
    return 0;
  }
  let explanation: Explanation;
  try {
    explanation = await ask(
      options,
      'explain',
      { object, proxy, namespace },
      () => import('../../inspect/answers/explain.ts'),
    );
  } catch (error) {
    // People keep the options of the `analyze` that gave them the code.
    const isUnknown = error instanceof GlassmeshError && error.diagnostic.code === 'unknown-object';
    if (!object || !isUnknown || !(await import('../../inspect/analyze/codes.ts')).explainCode(object)) throw error;
    await printHelp(object, output);
    return 0;
  }
  printDiagnostics([...explanation.diagnostics, ...(output === 'json' ? idleNotices(explanation) : [])]);
  await (output === 'json' ? printJson(explanation.rows) : write(formatExplanation(explanation)));
  return 0;
}
