import { readdirSync, readFileSync } from 'node:fs';

export const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  'CHANGELOG.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

const FENCED = /^```(\w*)\n([\s\S]*?)^```$/gm;

export const textOf = (page: string) => readFileSync(page, 'utf8');
export const proseOf = (page: string) => textOf(page).replace(FENCED, '');
export const blocksOf = (page: string) =>
  [...textOf(page).matchAll(FENCED)].map(([, language, text]) => ({ language, text }));

export const joinContinued = (text: string) => text.replace(/\\\n\s*/g, '');

/** A block's command lines, each with the output that is shown for it. */
export function stepsOf({ language, text }: { language: string; text: string }) {
  const joined = joinContinued(text);
  if (language === 'sh') return joined.split('\n').flatMap((line) => (/^[^#]/.test(line) ? { line, shown: '' } : []));
  if (language !== 'console') return [];
  const steps = joined.split(/^\$ /m).slice(1);
  return steps.map((step) => step.split('\n')).map(([line, ...shown]) => ({ line, shown: shown.join('\n').trim() }));
}

export const commandsOf = (page: string) => blocksOf(page).flatMap((block) => stepsOf(block).map(({ line }) => line));

/** The arguments of each `glassmesh` in a shell line. */
export function callsIn(line: string): string[][] {
  const words = line.replace(/ #.*/, '').match(/(?:'[^']*'|"[^"]*"|[^\s'"])+/g) ?? [];
  return words.flatMap((word, at) => {
    if (word !== 'glassmesh' || (at && !/^(\$|\||&&|npx|run:|\w+=.*)$/.test(words[at - 1]))) return [];
    const rest = words.slice(at + 1);
    const end = rest.findIndex((each) => /^(\d?>|[|&;])/.test(each));
    return [rest.slice(0, end < 0 ? undefined : end).map((each) => each.replace(/^(['"])(.*)\1$/, '$2'))];
  });
}
