import { expect, test } from 'vitest';
import { HELP_LINES } from './follow.ts';
import { blocksOf, commandsOf, PAGES, proseOf } from './pages.ts';
import { NEVER_RUN, placeOf } from './places.ts';

const lines = [...PAGES.flatMap(commandsOf), ...HELP_LINES];

test('each command is run by a suite, or is named under "Never run" in docs/limits.md', () => {
  expect(lines.filter((line) => !placeOf(line))).toEqual([]);
});

test.each(['kind create cluster', 'kubectl get pods | wc -l', 'npm run no-such-script'])('`%s` is neither', (line) => {
  expect(placeOf(line)).toBeUndefined();
});

test('"Never run" names only commands that the docs show', () => {
  expect(NEVER_RUN.filter((command) => !lines.some((line) => line.includes(command)))).toEqual([]);
});

test.each(PAGES)('%s has no command outside the blocks that are followed', (page) => {
  const others = blocksOf(page).filter(({ language }) => !['sh', 'console'].includes(language));
  expect(others.filter(({ language }) => /^(bash|shell|zsh|fish)$/.test(language))).toEqual([]);
  const text = [proseOf(page), ...others.map((block) => block.text.replace(/^/gm, '    '))].join('\n');
  expect(text.match(/^ {3,}(\$ )?(glassmesh|kubectl|helm|docker|curl) .*/gm)).toBeNull();
});
