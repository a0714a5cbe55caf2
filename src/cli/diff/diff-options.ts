import { type Command, Option } from 'commander';
import { outputOption, repeated, serverOption, targetOption, withCluster, withFiles } from '../options.ts';

export function withDiffOptions(command: Command): Command {
  return withCluster(withFiles(command))
    .addOption(
      new Option('--base <path>', 'compare with these files, or a config dump; repeatable')
        .argParser(repeated)
        .conflicts(['baseRef', 'server', 'kubeconfig']),
    )
    .addOption(
      new Option('--base-ref <ref>', 'compare with the paths of -f as they are at this git ref').conflicts([
        'server',
        'kubeconfig',
      ]),
    )
    .addOption(serverOption().conflicts(['target', 'kubeconfig']))
    .addOption(targetOption())
    .addOption(outputOption('text', 'json', 'markdown'));
}
