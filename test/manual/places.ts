// Where each command line of the docs is run. A line that has no place fails the tests.
import { readFileSync } from 'node:fs';
import { textOf } from './pages.ts';

const HERE = ['glassmesh', 'envoy', 'curl', 'node', 'eval', 'source', 'sed', 'grep', 'head', 'tail', 'test'];
const WITH_CLUSTER = [...HERE, 'kubectl', 'helm', 'export', 'install', 'setpriv'];
const NEEDS_CLUSTER = /\b(kubectl|helm) |--kubeconfig|--server 127.0.0.1:15014/;
const SCRIPTS = Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).scripts);
/** They install, test or measure the project, so a test that ran them would run itself. */
const TOOLING = new RegExp(
  `^(npm (ci|test|run (${SCRIPTS.join('|')}))( |$)|npx vitest |(node|npx tsx) bench/|micromamba create |\\.\\./shared/tools/)`,
);

/** The commands that the manual admits to never having run. */
export const NEVER_RUN = [
  ...textOf('docs/limits.md')
    .replace(/.*^## Never run$(.*?)^## .*/ms, '$1')
    .matchAll(/^\|([^|]*)/gm),
].flatMap(([, what]) => [...what.matchAll(/`(.*?)`/g)].map(([, command]) => command));

/** Those of a machine that joins a cluster's mesh. */
export const isForVm = (line: string) => /glassmesh agent (?!.*--dry-run)|\/var\/lib\/glassmesh/.test(line);

export function placeOf(line: string): 'never' | 'tooling' | 'cluster' | 'here' | undefined {
  if (NEVER_RUN.some((command) => line.includes(command))) return 'never';
  const bare = line.replace(/'[^']*'| #.*/g, '');
  const commands = bare.split(/\|\|?|&&/).map((part) => part.trim().replace(/^(\w+=\S* +)+/, ''));
  if (TOOLING.test(commands[0])) return 'tooling';
  const [place, programs] =
    NEEDS_CLUSTER.test(bare) || isForVm(bare) ? (['cluster', WITH_CLUSTER] as const) : (['here', HERE] as const);
  return commands.every((command) => programs.includes(command.split(' ')[0])) ? place : undefined;
}
