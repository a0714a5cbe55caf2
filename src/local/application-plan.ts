import type { HostPort } from '../base/address.ts';
import type { Diagnostic } from '../base/diagnostic.ts';
import { idOf, type ResourceOf } from '../resources/kinds.ts';
import type { Container } from '../resources/kubernetes.ts';
import { PROXY_CONTAINER } from '../resources/pod.ts';
import { parseHostPort } from './sockets.ts';

export const COMMAND = 'glassmesh/command';
export const ADDRESS = 'glassmesh/address';

/** What answers in a pod. With neither a command nor an address, the echo does. */
export interface ApplicationPlan {
  readonly ports: readonly number[];
  /** Where the user says that it listens, by the pod's port. */
  readonly addresses: Readonly<Record<number, HostPort>>;
  readonly command?: { readonly line: string; readonly env: Readonly<Record<string, string>> };
}

type Pod = ResourceOf<'Pod'>;

export const applicationContainers = ({ spec }: Pod): Container[] =>
  spec.containers.filter(({ name }) => name !== PROXY_CONTAINER);

export const tcpPorts = ({ ports = [] }: Container): number[] =>
  ports.filter(({ protocol }) => protocol === 'TCP').map(({ containerPort }) => containerPort);

/** Reads `HOST:PORT`, for every port of the pod, or a list of `POD_PORT=HOST:PORT`. */
function parseAddresses(text: string, ports: readonly number[]): Record<number, HostPort> | undefined {
  const addresses: Record<number, HostPort> = {};
  for (const item of text.split(',')) {
    const [, podPort, rest = ''] = /^(?:(\d{1,5})=)?(.*)$/.exec(item.trim()) ?? [];
    const address = parseHostPort(rest);
    if (!address) return undefined;
    if (podPort) addresses[Number(podPort)] = address;
    else for (const port of ports) addresses[port] ??= address;
  }
  return addresses;
}

function environmentOf(pod: Pod): Record<string, string> {
  const variables = applicationContainers(pod)[0]?.env ?? [];
  return {
    POD_NAME: pod.metadata.name,
    POD_NAMESPACE: pod.metadata.namespace,
    ...Object.fromEntries(variables.flatMap(({ name, value }) => (value === undefined ? [] : [[name, value]]))),
  };
}

export function planApplication(
  pod: Pod,
  ports: readonly number[],
  allowCommands: boolean,
  report: (diagnostic: Diagnostic) => void,
): ApplicationPlan {
  const { name, namespace, annotations = {} } = pod.metadata;
  const { [COMMAND]: line, [ADDRESS]: address } = annotations;
  const warn = (annotation: string, code: string, message: string, help: string): void =>
    report({
      code,
      severity: 'warning',
      message,
      help,
      object: idOf(pod),
      path: ['metadata', 'annotations', annotation],
    });

  const addresses = address === undefined ? {} : parseAddresses(address, ports);
  if (!addresses) {
    const help = 'write it as `127.0.0.1:3000`, or for several ports as `8080=127.0.0.1:3000, 9090=127.0.0.1:3001`';
    warn(
      ADDRESS,
      'bad-address',
      `${ADDRESS} of ${name}.${namespace} is ignored: ${JSON.stringify(address)} is not an address`,
      help,
    );
  } else if (address !== undefined && !Object.keys(addresses).length) {
    const help = 'give its container a port, or select it with a Service';
    warn(ADDRESS, 'address-unused', `nothing is sent to ${address}, since ${name}.${namespace} has no port`, help);
  }
  if (line && !allowCommands) {
    const help = 'if you trust these files to run programs as you, add --allow-commands';
    warn(COMMAND, 'command-not-allowed', `the command of ${name}.${namespace} was not run`, help);
  }
  const command = line && allowCommands ? { line, env: environmentOf(pod) } : undefined;
  return { ports, addresses: addresses ?? {}, command };
}
