import { type Command, InvalidArgumentError, Option } from 'commander';
import {
  DISCOVERY_ADDRESS,
  PORTS,
  PROXY_UID,
  ROOT_FOLDER,
  ROOT_KEY,
  TOKEN_FOLDER,
  TOKEN_NAME,
} from '../../lower/injection/layout.ts';
import {
  CAPTURE_SETTINGS,
  CAPTURE_SYNTAX,
  type CaptureSetting,
  type CaptureTexts,
} from '../../resources/capture-settings.ts';
import { imageName, mustBe, type Syntax } from '../../resources/syntax.ts';
import { outputOption, withFiles } from '../options.ts';
import { version } from '../version.ts';

export interface InjectorFlags extends CaptureTexts {
  readonly proxyImage: string;
  readonly includeIPRanges?: string;
  readonly excludeIPRanges?: string;
  readonly rules?: string;
}

const CAPTURE_HELP: Readonly<Record<CaptureSetting, string>> = {
  includeOutboundIPRanges: 'capture only what is sent to these CIDR ranges (default: *)',
  excludeOutboundIPRanges: 'never capture what is sent to these CIDR ranges',
  includeOutboundPorts: 'capture what is sent to these ports, even outside the included ranges',
  excludeOutboundPorts: 'never capture what is sent to these ports',
  includeInboundPorts: 'capture only what arrives at these ports (default: *)',
  excludeInboundPorts: 'never capture what arrives at these ports',
  excludeInterfaces: 'capture nothing on these interfaces',
  kubevirtInterfaces: 'take what arrives on these interfaces for outbound traffic',
};

const checked =
  (syntax: Syntax) =>
  (text: string): string => {
    const problem = syntax(text);
    if (problem) throw new InvalidArgumentError(`It ${problem}.`);
    return text;
  };

const numberUpTo = (most: number) => (text: string) =>
  Number(
    checked(() => (/^\d+$/.test(text) && Number(text) <= most ? undefined : mustBe(text, `from 0 to ${most}`)))(text),
  );

const captureOption = (setting: CaptureSetting, flag: string = setting): Option =>
  new Option(`--${flag} <list>`, CAPTURE_HELP[setting]).argParser(checked(CAPTURE_SYNTAX[setting]));

const rulesOption = (): Option =>
  new Option('--rules <system>', 'what captures traffic (default: nftables)').choices(['nftables', 'iptables']);

const statusPortOption = (): Option =>
  new Option('--status-port <port>', 'the port of probes and merged metrics, or 0 for none')
    .argParser(numberUpTo(65535))
    .default(PORTS.status);

/** For `kube-inject` and `serve`. The ranges have the names of Istio's own flags and chart values. */
export const injectorOptions = (): Option[] => [
  new Option('--proxy-image <image>', "the agent's image")
    .argParser(checked(imageName))
    .default(`glassmesh:${version}`),
  captureOption('includeOutboundIPRanges', 'includeIPRanges'),
  captureOption('excludeOutboundIPRanges', 'excludeIPRanges'),
  ...(['includeOutboundPorts', 'excludeOutboundPorts', 'includeInboundPorts', 'excludeInboundPorts'] as const).map(
    (name) => captureOption(name),
  ),
  rulesOption(),
];

export function injectorOf(flags: InjectorFlags): { image: string; capture: CaptureTexts; rules?: string } {
  const capture = {
    ...flags,
    includeOutboundIPRanges: flags.includeIPRanges,
    excludeOutboundIPRanges: flags.excludeIPRanges,
  };
  return { image: flags.proxyImage, capture, rules: flags.rules };
}

export function withKubeInjectOptions(command: Command): Command {
  for (const option of injectorOptions()) command.addOption(option);
  return withFiles(command).addOption(outputOption('yaml', 'json'));
}

export function withAgentOptions(command: Command): Command {
  return command
    .addOption(new Option('--name <name>', "the workload's Pod or WorkloadEntry").env('POD_NAME').makeOptionMandatory())
    .option('--server <host:port>', 'the control plane', DISCOVERY_ADDRESS)
    .option('--root-file <file>', 'the roots that the control plane is checked against', `${ROOT_FOLDER}/${ROOT_KEY}`)
    .option('--token-file <file>', 'a service account token for the audience istio-ca', `${TOKEN_FOLDER}/${TOKEN_NAME}`)
    .option('--state-dir <folder>', 'keep the key and certificate here, so that a restart needs no new token')
    .addOption(statusPortOption())
    .option('--expose-status', 'serve readiness, probes and metrics on every address, not only on loopback')
    .option('--envoy <path>', 'the Envoy to run (default: $GLASSMESH_ENVOY, or envoy on PATH)')
    .option('--log-level <level>', "Envoy's log level", 'warning')
    .option('--component-log-level <levels>', "the levels of Envoy's components", 'misc:error')
    .option('--bootstrap-override <file>', 'YAML or JSON that Envoy merges over its bootstrap');
}

export function withCaptureOptions(command: Command): Command {
  for (const setting of CAPTURE_SETTINGS) {
    // On a VM, a proxy that is down must not lock its administrator out.
    command.addOption(
      setting === 'excludeInboundPorts' ? captureOption(setting).default('22') : captureOption(setting),
    );
  }
  return command
    .option(
      '--proxy-uid <uid>',
      "the user that the agent runs as; its traffic is Envoy's",
      numberUpTo(2 ** 32 - 2),
      PROXY_UID,
    )
    .addOption(statusPortOption())
    .addOption(rulesOption())
    .option('--dry-run', 'print the rules, and change nothing')
    .option('--remove', 'remove the rules');
}
