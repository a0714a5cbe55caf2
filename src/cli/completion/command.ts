import { Argument, type Command } from 'commander';
import { SCRIPTS } from './scripts.ts';

export function addCompletion(program: Command): void {
  program
    .command('completion')
    .description('print the script with which a shell completes commands, options and proxies')
    .addArgument(new Argument('<shell>').choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => void process.stdout.write(SCRIPTS[shell]));

  program
    .command('__complete', { hidden: true })
    .argument('[word...]')
    .action(async (words: string[]) => {
      const { formatAnswer } = await import('./answer.ts');
      process.stdout.write(await formatAnswer(program, words));
    });
}
