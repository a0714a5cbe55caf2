// Follows a page as a reader would. CONTRIBUTING.md says how a page marks its files, edits and output.
import { expect, vi } from 'vitest';
import { EXAMPLES } from '../../src/cli/examples.ts';
import { blocksOf, commandsOf, PAGES, stepsOf } from './pages.ts';
import { placeOf } from './places.ts';
import type { Terminal } from './terminal.ts';

type Place = ReturnType<typeof placeOf>;

/** For these, status 1 is an answer: there is a finding, a difference, or a refusal. */
const MAY_FIND = /(^|\| )glassmesh (analyze|diff|migrate|trace) /;

export const HELP_LINES = [...new Set(Object.values(EXAMPLES).flatMap((byPurpose) => Object.values(byPurpose)))];

export const pagesFor = (place: Place) => PAGES.filter((page) => commandsOf(page).map(placeOf).includes(place));

/** `...` stands for anything, and spacing does not count. */
function expectShown(output: string, shown: string, line: string) {
  const plain = (text: string) => text.replace(/\s+/g, ' ').trim();
  let rest = plain(output);
  for (const piece of shown.split('...').map(plain)) {
    expect(rest, `${line}\n${output}`).toContain(piece);
    rest = rest.slice(rest.indexOf(piece) + piece.length);
  }
}

export async function expectRuns(terminal: Terminal, line: string, shown = '') {
  const check = async () => {
    const { status, output } = await terminal.run(line);
    if (shown) expectShown(output, shown, line);
    else expect(MAY_FIND.test(line) ? [0, 1] : [0], `${line}\n${output}`).toContain(status);
  };
  // Envoy acknowledges a listener a moment before it takes connections.
  await (line.startsWith('curl') ? vi.waitFor(check, 20_000) : check());
}

/** The lines of a diff without those of the other side. */
const sideOf = (lines: string[], other: string) =>
  lines.flatMap((line) => (line.startsWith(other) ? [] : line.slice(1))).join('\n');

/** Saves and edits the page's files, and runs those of its commands that belong to `place`. */
export async function follow(terminal: Terminal, page: string, place: Place) {
  for (const block of blocksOf(page)) {
    const file = /^ ?(?:#|\/\/) ([\w./-]+\.(?:yaml|m?[jt]s))\n/.exec(block.text)?.[1];
    if (file && block.language === 'diff') {
      const lines = block.text.trimEnd().split('\n').slice(1);
      expect(terminal.read(file)).toContain(sideOf(lines, '+'));
      await terminal.edit(
        file,
        terminal.read(file).replace(sideOf(lines, '+'), () => sideOf(lines, '-')),
      );
    } else if (file) terminal.save(file, block.text);
    for (const { line, shown } of stepsOf(block)) if (placeOf(line) === place) await expectRuns(terminal, line, shown);
  }
}
