import type { Diagnostic } from '../base/diagnostic.ts';
import type { Explanation } from '../inspect/explain.ts';
import { printDiagnostics } from './diagnostics.ts';
import { formatExplanation } from './explain-text.ts';
import type { InputOptions } from './options.ts';
import { printJson, write } from './output.ts';
import { fetchJson } from './remote.ts';

interface ExplainOptions extends InputOptions {
  readonly output: 'text' | 'json';
}

async function explainFiles(object: string | undefined, options: ExplainOptions): Promise<Explanation> {
  const [{ loadSource }, { explain }] = await Promise.all([
    import('./load-source.ts'),
    import('../inspect/explain.ts'),
  ]);
  const { source, inputs } = await loadSource(options);
  return explain(source, source.proxies(), {
    object,
    namespace: options.namespace,
    locate: (each) => inputs.locate(each),
  });
}

export async function run([object]: string[], options: ExplainOptions): Promise<number> {
  const { server, namespace, output } = options;
  const explanation = await (server
    ? fetchJson<Explanation>(server, 'explain', { object, namespace })
    : explainFiles(object, options));
  printDiagnostics(explanation.diagnostics);
  if (output === 'text') {
    await write(formatExplanation(explanation));
    return 0;
  }
  // An object without rows would otherwise leave no trace.
  const idle = explanation.filters.flatMap(({ object: id, idle: why, file, line, column }): Diagnostic[] =>
    why
      ? [
          {
            code: 'no-outcomes',
            severity: 'info',
            message: `${id} does nothing: ${why}`,
            object: id,
            file,
            line,
            column,
          },
        ]
      : [],
  );
  printDiagnostics(idle);
  await printJson(explanation.rows);
  return 0;
}
