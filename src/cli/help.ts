import type { Command } from 'commander';
import { EXAMPLES } from './examples.ts';

/** In the order in which `--help` lists them. */
const GROUPS: Readonly<Record<string, readonly string[]>> = {
  'Run a mesh:': ['up', 'dashboard', 'serve', 'agent', 'mixer'],
  'Check a change:': ['analyze', 'diff', 'test', 'profile'],
  'See what config does:': [
    'explain',
    'trace',
    'describe',
    'blame',
    'proxy-config',
    'proxy-status',
    'history',
    'render',
  ],
  'Write files:': ['migrate', 'kube-inject', 'bootstrap', 'snapshot'],
  'Other:': ['schema', 'completion', 'version'],
};

/** A nested command has those of its parent's examples that run it. `run` is the default, and goes unnamed. */
function formatExamples([top = '', ...nested]: readonly string[]): string {
  const start = nested[0] === 'run' ? ` ${top} --` : ['', ...nested, ''].join(' ');
  const examples = Object.entries(EXAMPLES[top] ?? {}).filter(([, line]) => line.includes(start));
  if (!examples.length) return '';
  return `\nExamples:\n${examples.map(([purpose, line]) => `  # ${purpose}\n  ${line}`).join('\n\n')}`;
}

function addExamples(command: Command, path: readonly string[]): void {
  command.addHelpText('after', () => formatExamples(path));
  for (const each of command.commands) addExamples(each, [...path, each.name()]);
}

/** Groups the commands by task, and ends each one's help with its examples. Call it once the tree is whole. */
export function arrangeHelp(program: Command): void {
  const order = Object.values(GROUPS).flat();
  for (const [heading, names] of Object.entries(GROUPS)) {
    for (const command of program.commands) if (names.includes(command.name())) command.helpGroup(heading);
  }
  // Help follows the order of this list.
  (program.commands as Command[]).sort((a, b) => order.indexOf(a.name()) - order.indexOf(b.name()));
  program
    .commandsGroup('Other:')
    .helpCommand('help [command]', "show a command's options and examples")
    .configureHelp({ subcommandTerm: (command) => [command.name(), ...command.aliases()].join(', ') });
  addExamples(program, []);
}
