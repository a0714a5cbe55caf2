import { groupBy } from '../../base/collections.ts';
import { GlassmeshError } from '../../base/error.ts';
import type { LogState } from '../../server/log-levels.ts';
import { fetchJson } from '../input/remote.ts';
import type { InputOptions } from '../options.ts';
import { printJson, printYaml, write } from '../output/output.ts';

interface LogOptions extends InputOptions {
  readonly level?: string;
  readonly for: string;
  readonly reset?: boolean;
  readonly output: 'short' | 'json' | 'yaml';
}

function formatLevels({ levels, revertsAt }: LogState): string {
  const groups = groupBy(Object.keys(levels), (logger) => levels[logger]);
  const lines = [...groups].map(([level, loggers]) => `${level}: ${loggers.join(', ')}`);
  return `${[...lines, ...(revertsAt ? [`The levels go back at ${revertsAt}.`] : [])].join('\n')}\n`;
}

export async function showLog(proxy: string, options: LogOptions): Promise<void> {
  const { server, namespace, level, reset, output } = options;
  if (!server) {
    throw new GlassmeshError('no-server', 'only a running proxy has log levels', {
      help: 'pass --server with the URL that `glassmesh up` printed',
      note: "for a pod on a cluster, run `kubectl port-forward POD 15000`, and curl -X POST 'localhost:15000/logging?level=debug'",
    });
  }
  const state = await fetchJson<LogState>(server, 'log', { proxy, namespace }, { level, duration: options.for, reset });
  if (output === 'short') await write(formatLevels(state));
  else await (output === 'json' ? printJson : printYaml)(state);
}
