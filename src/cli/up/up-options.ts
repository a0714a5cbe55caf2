import { type Command, Option } from 'commander';
import { certificateLifetimeOption } from '../lifetime-option.ts';
import { adapterOption, replicasOption } from '../mixer/mixer-options.ts';
import { countFromOne, repeated, withFiles } from '../options.ts';

export interface UpOptions {
  readonly filename?: string[];
  readonly namespace?: string;
  readonly stateFile?: string;
  readonly port?: string[];
  readonly allowCommands?: boolean;
  readonly envoy?: string;
  readonly xds: 'delta' | 'sotw';
  readonly logDir?: string;
  readonly accessLog?: string[];
  readonly envoyLogLevel: string;
  readonly certificateLifetime?: number;
  readonly maxPods: number;
  readonly adapter?: string[];
  readonly mixerReplicas?: number;
}

export function withUpOptions(command: Command): Command {
  return withFiles(command)
    .option('--state-file <file>', 'write the addresses here, as JSON, once everything serves')
    .option('-p, --port <[gateway=]local:service>', "put a gateway's port on this local one; repeatable", repeated)
    .option('--allow-commands', 'run the commands in `glassmesh/command` annotations')
    .option('--envoy <path>', 'the Envoy to run; otherwise $GLASSMESH_ENVOY, PATH, or a download')
    .addOption(new Option('--xds <form>', 'the form of xDS').choices(['delta', 'sotw']).default('delta'))
    .option('--access-log <proxy>', "print this proxy's access log; repeatable", repeated)
    .option('--log-dir <folder>', "keep each Envoy's and command's output here")
    .addOption(
      new Option('--envoy-log-level <level>', 'how much Envoy logs')
        .choices(['trace', 'debug', 'info', 'warning', 'error'])
        .default('warning'),
    )
    .addOption(certificateLifetimeOption())
    .addOption(adapterOption())
    .addOption(replicasOption())
    .option('--max-pods <count>', 'refuse input with more pods than this', countFromOne, 100);
}
