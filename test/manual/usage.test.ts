// Every command line that the docs or `--help` show is one that the parser takes, also those that no test can run.
import type { Command } from 'commander';
import { expect, test } from 'vitest';
import { EXAMPLES } from '../../src/cli/examples.ts';
import { program } from '../../src/cli/program.ts';
import { blocksOf, callsIn, joinContinued, PAGES, textOf } from './pages.ts';

function disarm(command: Command) {
  if (!command.commands.length) command.action(() => {});
  command.configureOutput({ writeOut: () => {}, writeErr: () => {} });
  command.commands.forEach(disarm);
}
disarm(program);

async function refusals(lines: string[]) {
  const found = [];
  for (const args of lines.flatMap(callsIn)) {
    await program.parseAsync(args, { from: 'user' }).catch(({ exitCode, message }) => {
      if (exitCode !== 0) found.push(`glassmesh ${args.join(' ')}: ${message}`);
    });
  }
  return found;
}

test.each(PAGES)('%s shows only commands that exist', async (page) => {
  const blocks = blocksOf(page).filter(({ language }) => ['sh', 'console', 'yaml'].includes(language));
  const lines = blocks.flatMap(({ language, text }) =>
    joinContinued(text)
      .split('\n')
      .filter((line) => language !== 'console' || line.startsWith('$ ')),
  );
  expect(await refusals(lines)).toEqual([]);
});

const commands = program
  .createHelp()
  .visibleCommands(program)
  .filter((command) => command.name() !== 'help');

test.each(commands.map((command) => [command.name(), command]))(
  '%s has a group, examples and a row in the list of commands',
  async (name, command) => {
    expect(command.helpGroup()).not.toBe('');
    expect(Object.keys(EXAMPLES)).toContain(name);
    expect(await refusals(Object.values(EXAMPLES[name]))).toEqual([]);
    expect(textOf('docs/commands.md')).toMatch(new RegExp(`^\\| \\[?\`${name}\``, 'm'));
  },
);
