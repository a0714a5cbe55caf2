import { type Command, InvalidArgumentError, Option } from 'commander';
import type { TargetName } from '../base/target.ts';
import type { ClusterOptions } from '../lower/ingress/settings.ts';

/** Where a command finds the mesh: in files, in a cluster, or at a running `up` or `serve`. */
export interface InputOptions {
  readonly filename?: string[];
  readonly namespace?: string;
  readonly target: TargetName;
  readonly server?: string;
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly takeOver?: ClusterOptions['takeOver'];
}

export const PROXY = 'POD.NAMESPACE, POD, deploy/NAME or a unique prefix';

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function countFromOne(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number above 0.');
}

export function withFiles(command: Command): Command {
  return command
    .option('-f, --filename <path>', 'a file, a folder, or - for standard input; repeatable', repeated)
    .option('-n, --namespace <name>', 'the namespace of objects and proxies that name none');
}

export function withCluster(command: Command): Command {
  return command
    .option('--kubeconfig <file>', 'read this cluster, and change nothing; files are taken as if applied to it')
    .addOption(contextOption())
    .addOption(takeOverOption());
}

export function takeOverOption(): Option {
  const help = "on a cluster, also serve the Ingresses of these controllers' classes: nginx, alb or nginx,alb";
  return new Option('--take-over <controllers>', help).argParser((text) => {
    const names = text.split(',');
    if (names.every((name) => name === 'nginx' || name === 'alb')) return names;
    throw new InvalidArgumentError('Use nginx, alb or nginx,alb.');
  });
}

export function contextOption(): Option {
  return new Option('--context <name>', "the kubeconfig's context (default: its current one)");
}

export function withInput(command: Command): Command {
  return withCluster(withFiles(command))
    .addOption(targetOption())
    .addOption(serverOption().conflicts(['filename', 'target', 'kubeconfig']));
}

export function targetOption(): Option {
  return new Option('--target <name>', 'compile for glassmesh, or predict istiod')
    .choices(['glassmesh', 'istio'])
    .default('glassmesh');
}

export function serverOption(): Option {
  return new Option('--server <url>', 'ask a running `up` or `serve`');
}

/** The first format is the default. */
export function outputOption(...formats: string[]): Option {
  return new Option('-o, --output <format>', 'the output format').choices(formats).default(formats[0]);
}
