import { type Command, Option } from 'commander';
import { outputOption, repeated, serverOption, targetOption, withFiles, withInput } from './options.ts';

export function withTraceOptions(command: Command): Command {
  return withInput(command)
    .argument('<url>', 'http://HOST[:PORT]/PATH, https://HOST[:PORT]/PATH or tcp://HOST:PORT')
    .option('--from <proxy>', 'the pod that makes the request, or `ingress` for one from outside')
    .option('-X, --request <method>', 'the HTTP method (default: GET)')
    .option('-H, --header <header>', "a header, as 'name: value'; repeatable", repeated)
    .addOption(outputOption('text', 'json'));
}

export function withDiffOptions(command: Command): Command {
  return withFiles(command)
    .addOption(
      new Option('--base <path>', 'compare with these files, or a config dump; repeatable')
        .argParser(repeated)
        .conflicts(['baseRef', 'server']),
    )
    .addOption(
      new Option('--base-ref <ref>', 'compare with the paths of -f as they are at this git ref').conflicts('server'),
    )
    .addOption(serverOption().conflicts('target'))
    .addOption(targetOption())
    .addOption(outputOption('text', 'json', 'markdown'));
}
