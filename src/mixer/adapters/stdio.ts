import { LOG_LEVELS, type LogLevel, type StdioParams } from '../../resources/mixer/params.ts';
import type { Adapter, LogEntry, Metric } from '../api.ts';

function levelOf(instance: Metric | LogEntry, { metricLevel, severityLevels = {} }: StdioParams): LogLevel {
  if (instance.template === 'metric') return metricLevel ?? 'INFO';
  const { severity = '' } = instance;
  if (Object.hasOwn(severityLevels, severity)) return severityLevels[severity] as LogLevel;
  return /^(err|fatal|crit)/i.test(severity) ? 'ERROR' : /^warn/i.test(severity) ? 'WARNING' : 'INFO';
}

export const stdio: Adapter<StdioParams> = {
  name: 'stdio',
  create(params, { now }) {
    const stream = params.logStream === 'STDERR' ? process.stderr : process.stdout;
    const least = LOG_LEVELS.indexOf(params.outputLevel ?? 'INFO');

    function lineOf(instance: Metric | LogEntry): string {
      const level = levelOf(instance, params);
      if (LOG_LEVELS.indexOf(level) < least) return '';
      const isMetric = instance.template === 'metric';
      const time = (!isMetric && instance.timestamp) || new Date(now()).toISOString();
      const head = { time, level: level.toLowerCase(), instance: instance.name };
      const values = isMetric ? { ...instance.dimensions, value: instance.value } : instance.variables;
      // As JSON, no value can start a line of its own.
      return params.outputAsJson
        ? `${JSON.stringify({ ...head, ...values, ...head })}\n`
        : `${Object.values(head).join('\t')}\t${JSON.stringify(values)}\n`;
    }

    // Waiting for the write keeps a slow reader's backlog in Mixer's bounded queue.
    return {
      report: (instances) => new Promise((written) => stream.write(instances.map(lineOf).join(''), () => written())),
    };
  },
};
