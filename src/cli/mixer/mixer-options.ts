import { type Command, InvalidArgumentError, Option } from 'commander';
import { repeated } from '../options.ts';

export interface MixerRunOptions {
  readonly adapter?: string[];
  readonly listen: string;
  readonly metrics: string;
  readonly stateDir?: string;
  readonly xds?: string;
  readonly rootFile: string;
  readonly tokenFile: string;
}

export const adapterOption = (): Option =>
  new Option(
    '--adapter <file>',
    "load one of Mixer's adapters from this TypeScript or JavaScript file; repeatable",
  ).argParser(repeated);

export const replicasOption = (): Option =>
  new Option('--mixer-replicas <count>', 'run so many Mixers, each in a thread (default: 1)').argParser((text) => {
    if (/^[1-8]$/.test(text)) return Number(text);
    throw new InvalidArgumentError('It must be a whole number from 1 to 8.');
  });

export function withMixerOptions(command: Command): Command {
  return command
    .addOption(adapterOption())
    .option('--listen <host:port>', 'serve proxies here, over mutual TLS', '127.0.0.1:15004')
    .option('--metrics <host:port>', 'serve /metrics and /ready here', '127.0.0.1:42422')
    .option('--state-dir <folder>', 'the state folder of a `serve` that follows files')
    .option('--xds <host:port>', 'the control plane (default: where that `serve` listens, or else istiod)')
    .option('--root-file <file>', "on a cluster, the control plane's root", '/var/run/secrets/istio/root-cert.pem')
    .option('--token-file <file>', "on a cluster, the service account's token", '/var/run/secrets/tokens/istio-token');
}

export function withRuleCreateOptions(command: Command): Command {
  return command
    .argument('<scope>', '`global`, or the namespace or the service that the subject is in')
    .argument(
      '<subject>',
      "a service's full name, such as ratings.default.svc.cluster.local; a namespace's; or `global`",
    )
    .requiredOption(
      '-f, --filename <file>',
      'a file with rules, adapters or both, or - for standard input; repeatable',
      repeated,
    )
    .option('--name <name>', "what the objects' names start with (default: from the subject and the first file)");
}
