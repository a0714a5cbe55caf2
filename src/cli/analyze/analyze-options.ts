import { type Command, InvalidArgumentError, Option } from 'commander';
import { outputOption, repeated, withInput } from '../options.ts';

const LONGEST_TIMEOUT = 3600;

/** istioctl writes `Warning`, and takes any case. */
function severity(text: string): string {
  if (!/^(error|warning|info)$/i.test(text))
    throw new InvalidArgumentError('Allowed choices are error, warning, info.');
  return text.toLowerCase();
}

function seconds(text: string): number {
  const count = Number(text.replace(/s$/, ''));
  if (!(count > 0 && count <= LONGEST_TIMEOUT))
    throw new InvalidArgumentError(`It must be seconds, up to ${LONGEST_TIMEOUT}.`);
  return count;
}

export function withAnalyzeOptions(command: Command): Command {
  return withInput(command)
    .addOption(outputOption('text', 'json', 'sarif'))
    .option(
      '--failure-threshold <severity>',
      'exit with 1 from this severity up: error, warning or info',
      severity,
      'error',
    )
    .option('--baseline <file>', 'leave out the findings that this file lists')
    .addOption(
      new Option('--write-baseline <file>', "accept today's findings, and list them in this file").conflicts(
        'baseline',
      ),
    )
    .option('--proxy-version <version>', 'analyze as if every proxy ran this Istio version, and show what that changes')
    .option(
      '--name-pattern <[kind=]regex>',
      'what the names of EnvoyFilters, or of a kind, should be; repeatable',
      repeated,
    )
    .addOption(
      new Option('--with-envoy', "also ask Envoy itself; this runs the input's Lua and Wasm").conflicts('server'),
    )
    .option('--envoy <path>', 'the Envoy for --with-envoy (default: as for `up`)')
    .option('--envoy-timeout <seconds>', 'how long Envoy may take over one config', seconds, 20);
}
