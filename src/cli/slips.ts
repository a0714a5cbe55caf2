// Mistakes in a command line that the parser alone would not explain.
import type { AddHelpTextContext, Command } from 'commander';
import { nearest } from '../resources/nearest.ts';

function refuseCommand(parent: Command, word: string, known: readonly string[]): void {
  const meant = nearest(word, known);
  parent.error(`error: unknown command '${word}'${meant ? `\n(Did you mean ${meant}?)` : ''}`);
}

/** The parser takes a word that is no subcommand for an argument of `run`, the default one. */
function suggestSubcommand(parent: Command, chosen: Command): void {
  const [word = '-'] = parent.args;
  const choices = chosen.registeredArguments.flatMap((argument) => argument.argChoices ?? []);
  const known = [...parent.commands.map((command) => command.name()), ...choices];
  if (chosen.name() !== 'run' || word.startsWith('-') || known.includes(word)) return;
  refuseCommand(parent, word, known);
}

/** For `help` with a word that is no command, the parser shows the general help as an error, and does not say why. */
function checkHelpTopic({ command, error }: AddHelpTextContext): string {
  const [first, word] = command.args;
  const known = command.commands.map((each) => each.name());
  if (error && first === 'help' && word) refuseCommand(command, word, known);
  return '';
}

/** istioctl takes files as arguments. */
function pointToFilename(message: string, write: (text: string) => void): void {
  write(message.includes('too many arguments') ? `${message}(Each file or folder goes after its own -f.)\n` : message);
}

/** Call it once the tree is whole. */
export function explainSlips(command: Command): void {
  if (command.commands.length) command.hook('preSubcommand', suggestSubcommand).addHelpText('before', checkHelpTopic);
  if (command.options.some(({ short }) => short === '-f')) command.configureOutput({ outputError: pointToFilename });
  command.commands.forEach(explainSlips);
}
