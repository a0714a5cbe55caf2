import type { Report } from './report.ts';
import { readYaml } from './yaml.ts';

/** The value of YAML that is held in a string, or none if it is not YAML. Each problem is reported at its own line. */
export function readEmbeddedYaml(text: string, report: Report): unknown {
  const { value, problems } = readYaml(text);
  for (const { severity, code, message, help, line, column } of problems) {
    const lines = text.split('\n', line + 1);
    const last = lines.pop() ?? '';
    // A place is found by the characters before it, and white space does not count.
    const firstVisible = column + Math.max(0, last.slice(column).search(/\S/));
    const within = { upTo: [...lines, last.slice(0, firstVisible + 1)].join('\n'), length: 1 };
    const outcome = severity === 'error' ? 'cannot be read' : 'may not be read as it was meant';
    report.add(severity, `${outcome}: ${message}`, { code, help, within });
  }
  return value;
}
