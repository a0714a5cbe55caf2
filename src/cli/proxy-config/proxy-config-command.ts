import { type Command, InvalidArgumentError, Option } from 'commander';
import { outputOption, PROXY, withInput } from '../options.ts';
import type { Subject } from './proxy-config.ts';

const PROXY_OR_DUMP = `${PROXY}; none for a config dump`;

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError('A port is a number up to 65535.');
}

const FILTERS = {
  address: () => new Option('--address <address>', 'only this address'),
  port: () => new Option('--port <number>', 'only this port').argParser(parsePort),
  type: () => new Option('--type <type>', 'only listeners of this type: HTTP, TCP or HTTP+TCP'),
  name: () => new Option('--name <name>', 'only the routes of this name'),
  fqdn: () => new Option('--fqdn <text>', 'only clusters whose host contains this'),
  direction: () => new Option('--direction <direction>', 'only inbound or only outbound clusters'),
  subset: () => new Option('--subset <text>', 'only clusters whose subset contains this'),
  cluster: () => new Option('--cluster <name>', 'only the endpoints of this cluster'),
  status: () => new Option('--status <status>', 'only endpoints of this status, such as healthy'),
};

/** istioctl's names, the first of each being the main one. */
const SUBCOMMANDS: Readonly<Record<Subject, { names: string[]; about: string; filters: (keyof typeof FILTERS)[] }>> = {
  all: {
    names: ['all', 'a'],
    about: 'all of the below',
    filters: ['address', 'port', 'type', 'name', 'fqdn', 'direction', 'subset'],
  },
  listeners: { names: ['listener', 'listeners', 'l'], about: 'listeners', filters: ['address', 'port', 'type'] },
  routes: { names: ['route', 'routes', 'r'], about: 'routes', filters: ['name'] },
  clusters: {
    names: ['cluster', 'clusters', 'c'],
    about: 'clusters',
    filters: ['fqdn', 'direction', 'subset', 'port'],
  },
  endpoints: {
    names: ['endpoint', 'endpoints', 'ep', 'eds'],
    about: 'endpoints',
    filters: ['address', 'port', 'cluster', 'status'],
  },
  extensionConfigs: { names: ['ecds', 'ec'], about: 'extension configs', filters: [] },
  secrets: { names: ['secret', 'secrets', 's'], about: 'certificates, without their keys', filters: [] },
};

export function addProxyConfig(program: Command): void {
  // As in istioctl, the common options may come before or after the subcommand.
  const parent = withInput(program.command('proxy-config').alias('pc'))
    .description("show one proxy's config")
    .addOption(outputOption('short', 'json', 'yaml'))
    .addOption(new Option('--verbose').default(true).hideHelp())
    .option('--no-verbose', 'one row for each listener and route configuration')
    .configureHelp({ showGlobalOptions: true });
  for (const [subject, { names, about, filters }] of Object.entries(SUBCOMMANDS)) {
    const [name = '', ...aliases] = names;
    const command = parent.command(name).aliases(aliases).description(`show ${about}`);
    for (const filter of filters) command.addOption(FILTERS[filter]());
    command.argument('[proxy]', PROXY_OR_DUMP).action(async () => {
      const { showProxyConfig } = await import('./proxy-config.ts');
      process.exitCode = await showProxyConfig(subject as Subject, command.args, command.optsWithGlobals());
    });
  }
  parent
    .command('bootstrap')
    .alias('b')
    .description('show the bootstrap, without its key')
    .argument('[proxy]', PROXY_OR_DUMP, '')
    .action(async (proxy, _, command) =>
      (await import('./proxy-bootstrap.ts')).showBootstrap(proxy, command.optsWithGlobals()),
    );
  parent
    .command('log')
    .alias('o')
    .description("show a running proxy's log levels, or set them for a time")
    .argument('<proxy>', PROXY)
    .option('--level <levels>', 'a level for all loggers, such as debug, or for some, such as http:debug,lua:trace')
    .option('--for <time>', 'how long until the levels go back', '10m')
    .addOption(new Option('-r, --reset', 'go back now').conflicts('level'))
    .action(async (proxy, _, command) => (await import('./proxy-log.ts')).showLog(proxy, command.optsWithGlobals()));
}
