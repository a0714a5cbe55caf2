// Mistakes in a command line that the parser alone would not explain.
import type { Command } from 'commander';
import { nearest } from '../resources/nearest.ts';

/** The parser takes a word that is no subcommand for an argument of `run`, the default one. */
function suggestSubcommand(parent: Command, chosen: Command): void {
  const [word = '-'] = parent.args;
  const choices = chosen.registeredArguments.flatMap((argument) => argument.argChoices ?? []);
  const known = [...parent.commands.map((command) => command.name()), ...choices];
  if (chosen.name() !== 'run' || word.startsWith('-') || known.includes(word)) return;
  const meant = nearest(word, known);
  parent.error(`error: unknown command '${word}'${meant ? `\n(Did you mean ${meant}?)` : ''}`);
}

/** istioctl takes files as arguments. */
function pointToFilename(message: string, write: (text: string) => void): void {
  write(message.includes('too many arguments') ? `${message}(Each file or folder goes after its own -f.)\n` : message);
}

/** Call it once the tree is whole. */
export function explainSlips(command: Command): void {
  if (command.commands.length) command.hook('preSubcommand', suggestSubcommand);
  if (command.options.some(({ short }) => short === '-f')) command.configureOutput({ outputError: pointToFilename });
  command.commands.forEach(explainSlips);
}
