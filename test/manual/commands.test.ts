// Follows each page as a reader would. CONTRIBUTING.md says how a page marks its files, edits and output.
import { expect, test, vi } from 'vitest';
import { EXAMPLES } from '../../src/cli/examples.ts';
import { blocksOf, joinContinued, PAGES } from './pages.ts';
import { canRun, Terminal } from './terminal.ts';

const COULD_NOT_RUN = 2;

/** `...` stands for anything, and spacing does not count. */
function expectShown(output: string, shown: string, line: string) {
  const plain = (text: string) => text.replace(/\s+/g, ' ').trim();
  let rest = plain(output);
  for (const piece of shown.split('...').map(plain)) {
    expect(rest, `${line}\n${output}`).toContain(piece);
    rest = rest.slice(rest.indexOf(piece) + piece.length);
  }
}

async function expectRuns(terminal: Terminal, line: string) {
  const { status, output } = await terminal.run(line);
  expect(status, `${line}\n${output}`).toBeLessThan(COULD_NOT_RUN);
}

/** The lines of a diff without those of the other side. */
const sideOf = (lines: string[], other: string) =>
  lines.flatMap((line) => (line.startsWith(other) ? [] : line.slice(1))).join('\n');

async function follow(terminal: Terminal, { language, text }: { language: string; text: string }) {
  const file = /^ ?(?:#|\/\/) ([\w./-]+\.(?:yaml|m?[jt]s))\n/.exec(text)?.[1];
  if (file && language === 'diff') {
    const lines = text.trimEnd().split('\n').slice(1);
    expect(terminal.read(file)).toContain(sideOf(lines, '+'));
    await terminal.edit(
      file,
      terminal.read(file).replace(sideOf(lines, '+'), () => sideOf(lines, '-')),
    );
  } else if (file) terminal.save(file, text);
  else if (language === 'sh') {
    for (const line of joinContinued(text).split('\n')) if (terminal.canRun(line)) await expectRuns(terminal, line);
  } else if (language === 'console') {
    for (const step of joinContinued(text).split(/^\$ /m).slice(1)) {
      const [line, ...shown] = step.split('\n');
      expect(terminal.canRun(line), `output is shown for a line that cannot run here: ${line}`).toBe(true);
      const check = async () => expectShown((await terminal.run(line)).output, shown.join('\n'), line);
      if (!shown.join('')) await expectRuns(terminal, line);
      // Envoy acknowledges a listener a moment before it takes connections.
      else await (line.startsWith('curl') ? vi.waitFor(check, 20_000) : check());
    }
  }
}

const runsOnExample = (line: string) => canRun(line, (path) => /^(mesh|example)\b/.test(path));
const withCommands = PAGES.filter((page) =>
  blocksOf(page).some(
    ({ language, text }) => language === 'console' || (language === 'sh' && text.split('\n').some(runsOnExample)),
  ),
);

test.each(withCommands)('%s', async (page) => {
  expect.hasAssertions();
  const terminal = await Terminal.open();
  for (const block of blocksOf(page)) await follow(terminal, block);
});

const examples = new Set(Object.values(EXAMPLES).flatMap((byPurpose) => Object.values(byPurpose)));

test.each([...examples].filter(runsOnExample))('--help shows %s', async (line) => {
  await expectRuns(await Terminal.open(), line);
});
