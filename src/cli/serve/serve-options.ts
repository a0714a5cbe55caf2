import { type Command, Option } from 'commander';
import { type InjectorFlags, injectorOptions } from '../agent/agent-options.ts';
import { certificateLifetimeOption } from '../lifetime-option.ts';
import { adapterOption } from '../mixer/mixer-options.ts';
import { contextOption, type InputOptions, repeated, takeOverOption, withFiles } from '../options.ts';

export interface ServeOptions
  extends InjectorFlags,
    Pick<InputOptions, 'filename' | 'namespace' | 'kubeconfig' | 'context' | 'takeOver'> {
  readonly webhooks?: string;
  readonly health?: string;
  readonly host?: string[];
  readonly xds?: string;
  readonly admin?: string;
  readonly plaintextXds?: string;
  readonly certificateLifetime?: number;
  readonly stateDir?: string;
  readonly adapter?: string[];
}

const ON_CLUSTER = 'On a cluster:';

const clusterOption = (flags: string, description: string): Option =>
  new Option(flags, description).conflicts(['filename', 'namespace', 'stateDir']).helpGroup(ON_CLUSTER);

export function withServeOptions(command: Command): Command {
  for (const option of injectorOptions()) command.addOption(option.helpGroup('Injection, on a cluster:'));
  return withFiles(command)
    .option('--state-dir <folder>', 'keep the CA, the xDS address and the accepted versions here, across restarts')
    .option('--xds <host:port>', 'serve xDS over mutual TLS here (default: as last time, or a free port on 127.0.0.1)')
    .option('--plaintext-xds <host:port>', 'also serve ADS without authentication: loopback only, never secrets')
    .option('--admin <host:port>', 'serve the admin API here, on loopback only (default: a free port)')
    .addOption(certificateLifetimeOption())
    .addOption(adapterOption().conflicts('kubeconfig'))
    .addOption(clusterOption('--kubeconfig <file>', 'follow this cluster (default in a pod: its own)'))
    .addOption(contextOption().helpGroup(ON_CLUSTER))
    .addOption(takeOverOption().helpGroup(ON_CLUSTER))
    .addOption(clusterOption('--webhooks <host:port>', 'serve the admission webhooks here, over TLS'))
    .addOption(clusterOption('--health <host:port>', 'serve /live, /ready and /metrics here'))
    .addOption(
      clusterOption('--host <name>', 'a further name or address for its certificates; repeatable').argParser(repeated),
    );
}
