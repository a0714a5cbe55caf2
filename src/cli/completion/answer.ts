import { type Argument, type Command, Option } from 'commander';
import { type Position, positionAfter } from './position.ts';
import { FILES } from './scripts.ts';

type Candidate = readonly [word: string, description?: string];

const FILE_NAMES = ['path', 'file', 'folder'];

/** `path` for `-f, --filename <path>`. */
const valueName = (slot: Option | Argument): string =>
  slot instanceof Option ? (/<(\w+)/.exec(slot.flags)?.[1] ?? '') : slot.name();

async function valuesOf({ slot, values }: Position): Promise<Candidate[]> {
  if (!slot) return [];
  if (slot.argChoices) return slot.argChoices.map((choice) => [choice]);
  const name = valueName(slot);
  if (name !== 'proxy' && name !== 'object') return [];
  const { namesIn } = await import('./mesh-names.ts');
  // The files may be half written, and the server gone. Pressing Tab is no time to say so.
  const names = await namesIn(values, name).catch(() => []);
  return [...names, ...(slot.name() === 'from' ? ['ingress'] : [])].map((each) => [each]);
}

function commandsOf({ command, takesCommand }: Position): Candidate[] {
  const visible = takesCommand ? command.createHelp().visibleCommands(command) : [];
  return visible.map((each) => [each.name(), each.description()]);
}

function flagsOf({ options }: Position): Candidate[] {
  const own = options.flatMap(({ long, hidden, description }): Candidate[] =>
    long && !hidden ? [[long, description]] : [],
  );
  return [...own, ['--help', 'show the options and examples']];
}

/** `--name=value` as two words. */
const split = (word: string): string[] => /^(--[^=]+)=(.*)$/.exec(word)?.slice(1) ?? [word];

/** What may stand for the last of `words`, in the form that the shells' scripts read. */
export async function formatAnswer(program: Command, words: readonly string[]): Promise<string> {
  const before = words.flatMap(split);
  const typed = before.pop() ?? '';
  const position = positionAfter(program, before);
  const { slot } = position;
  const isFlag = typed.startsWith('-') && !(slot instanceof Option);
  if (!isFlag && slot && FILE_NAMES.includes(valueName(slot))) return `${FILES}\n`;

  const found = isFlag ? flagsOf(position) : [...commandsOf(position), ...(await valuesOf(position))];
  const lastWord = words.at(-1) ?? '';
  const flagBefore = lastWord.slice(0, lastWord.length - typed.length);
  return (found.length || typed || slot instanceof Option ? found : flagsOf(position))
    .filter(([word]) => word.startsWith(typed) && /^[\w./-]+$/.test(word))
    .map((candidate) => `${flagBefore}${candidate.join('\t')}\n`)
    .join('');
}
