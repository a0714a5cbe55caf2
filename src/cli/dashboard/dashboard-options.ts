import { type Command, Option } from 'commander';
import { type InputOptions, withInput } from '../options.ts';

export interface DashboardOptions extends InputOptions {
  readonly listen?: string;
  readonly prometheus?: string;
  readonly profile?: string;
  readonly allowProfile?: boolean;
}

/** A fixed one, so that a link works for whoever has the same files. */
export const DASHBOARD_PORT = 15080;

export function withDashboardOptions(command: Command): Command {
  return withInput(command)
    .option('--listen <[host:]port>', `a loopback address (default: 127.0.0.1:${DASHBOARD_PORT}, or else a free port)`)
    .option('--prometheus <url>', 'take rates, errors and latency from this Prometheus')
    .option('--profile <file>', 'chart what `profile -o json` wrote to this file')
    .addOption(
      new Option('--allow-profile', 'let the page run `profile`, and with it the Lua in the files').conflicts([
        'server',
        'kubeconfig',
      ]),
    );
}
