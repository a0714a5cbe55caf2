import { type Command, InvalidArgumentError, Option } from 'commander';
import { adapterOption } from '../mixer/mixer-options.ts';
import { outputOption, repeated, withFiles } from '../options.ts';

/** What `test` and `profile` both take. */
export interface ProveOptions {
  readonly filename?: string[];
  readonly namespace?: string;
  readonly base?: string[];
  readonly baseRef?: string;
  readonly duration?: number;
  readonly envoy?: string;
  readonly adapter?: string[];
}

export interface TestOptions extends ProveOptions {
  readonly name?: string[];
  readonly watch?: boolean;
  readonly update?: boolean;
  readonly coverage?: boolean;
  readonly failUnder?: number;
  readonly junit?: string;
  readonly init?: boolean;
  readonly schema?: boolean;
  readonly allowCommands?: boolean;
  readonly allowNetwork?: boolean;
  readonly output: 'text' | 'json' | 'junit';
}

const numberWithin =
  (least: number, most: number, unit: string) =>
  (text: string): number => {
    const value = new RegExp(`^\\d+(\\.\\d+)?${unit}?$`).test(text) ? Number.parseFloat(text) : Number.NaN;
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(`It must be a number from ${least} to ${most}.`);
  };

function withProveOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--base <path>', 'measure what the change from these files costs; repeatable')
        .argParser(repeated)
        .conflicts('baseRef'),
    )
    .option('--base-ref <ref>', 'the same, from the paths of -f as they are at this git ref')
    .option('--duration <seconds>', 'how long each measurement takes (default: 10)', numberWithin(1, 3600, 's'))
    .addOption(adapterOption())
    .option('--envoy <path>', 'the Envoy to run (default: as for `up`)');
}

export function withProfileOptions(command: Command): Command {
  withFiles(command)
    .argument('[url]', 'the request to measure with (default: one that reaches each filter)')
    .option('--from <pod>', 'the pod that makes the request, or `ingress` for one from outside')
    .option('-X, --request <method>', 'the HTTP method')
    .option('-H, --header <header>', "a header, as 'name: value'; repeatable", repeated)
    .option('-d, --data <text>', 'the body, or @FILE')
    .option('--filter <name>', 'only this EnvoyFilter; repeatable', repeated)
    .option('--proxy <proxy>', 'only on this proxy');
  return withProveOptions(command).addOption(outputOption('text', 'json'));
}

export function withTestOptions(command: Command): Command {
  withFiles(command)
    .argument('[path...]', 'test files, or folders of them (default: each *.test.yaml in the folders of -f)')
    .option('-t, --name <text>', 'only the tests whose name contains this; repeatable', repeated)
    .option('-w, --watch', 'run again whenever a file is saved')
    .option('-u, --update', 'rewrite the baselines')
    .option('--coverage', 'list the routes and patches that no test reached')
    .option('--fail-under <percent>', 'fail if tests reach a smaller share of them', numberWithin(0, 100, '%'))
    .option('--junit <file>', 'also write the results to this file as JUnit XML')
    .addOption(
      new Option('--init', 'write first tests from what the mesh does today').conflicts([
        'watch',
        'update',
        'name',
        'coverage',
        'failUnder',
        'junit',
        'allowNetwork',
      ]),
    )
    .option('--schema', 'print the JSON Schema of test files, for editors')
    .option('--allow-commands', 'run the commands in `glassmesh/command` annotations, in place of the echo')
    .option('--allow-network', 'let requests leave this machine, in place of a stand-in for each outside host');
  return withProveOptions(command).addOption(outputOption('text', 'json', 'junit'));
}
