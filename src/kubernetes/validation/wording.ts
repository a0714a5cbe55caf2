import { type Diagnostic, formatPath } from '../../base/diagnostic.ts';
import { explainCode } from '../../inspect/analyze/codes.ts';
import type { Survey } from '../../inspect/analyze/survey.ts';

export const lineOf = ({ code, message, help }: Diagnostic): string =>
  `[${code}] ${message}${help ? `. Help: ${help}` : ''}`;

/** A finding that only other namespaces explain, told from its code and from what the user wrote. */
export function withoutValues({ code, severity, object, path = [] }: Diagnostic, { runs }: Survey): Diagnostic {
  const run = runs.find(
    ({ patch }) => patch.object === object && path[1] === 'configPatches' && patch.index === path[2],
  );
  const miss = run?.applied.length ? undefined : run?.results.find((result) => result.miss?.wanted !== undefined)?.miss;
  const cause = miss
    ? `nothing matches ${miss.condition} ${JSON.stringify(miss.wanted)}`
    : (explainCode(code)
        ?.replace(/\s+/g, ' ')
        .split(/\.(?: |$)/)[0] ?? 'Envoy would reject the config that this makes');
  const help =
    'the details involve other namespaces; `glassmesh analyze --kubeconfig FILE` shows them to those who may read them';
  return { code, severity, path, message: `${formatPath(path) || object}: ${cause}`, help };
}
