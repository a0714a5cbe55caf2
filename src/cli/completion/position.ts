import type { Argument, Command, Option } from 'commander';

/** Where in the command tree the word under the cursor stands. */
export interface Position {
  readonly command: Command;
  /** Those of the command and of the commands above it. */
  readonly options: readonly Option[];
  /** The values that were typed so far, by the long flag of their option. */
  readonly values: ReadonlyMap<string, readonly string[]>;
  /** What the word is a value of. */
  readonly slot?: Option | Argument;
  readonly takesCommand: boolean;
}

/** Unlike the real parser, it passes over mistakes and asks for nothing that is missing. */
export function positionAfter(program: Command, words: readonly string[]): Position {
  let command = program;
  let awaited: Option | undefined;
  let operands = 0;
  const options: Option[] = [];
  const values = new Map<string, string[]>();

  for (const word of words) {
    if (awaited) {
      const flag = awaited.long ?? '';
      values.set(flag, [...(values.get(flag) ?? []), word]);
      awaited = undefined;
    } else if (word.startsWith('-')) {
      const known = [...options, ...defaultOf(command).options];
      awaited = known.find(({ short, long, required }) => required && (word === short || word === long));
    } else if (word !== 'help') {
      const next = command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
      if (next && !operands) {
        command = next;
        options.push(...next.options);
      } else operands++;
    }
  }

  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[operands] ?? (last?.variadic ? last : undefined);
  const all = new Set([...options, ...defaultOf(command).options]);
  return { command, options: [...all], values, slot: awaited ?? argument, takesCommand: !awaited && !operands };
}

/** `agent` alone means `agent run`. */
function defaultOf(command: Command): Command {
  return command.commands.find((each) => each.name() === 'run') ?? command;
}
