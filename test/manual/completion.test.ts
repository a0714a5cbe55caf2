import { expect, test } from 'vitest';
import { Terminal } from './terminal.ts';

test.each([
  ['glassmesh ana', 'ana', 'analyze'],
  ['glassmesh analyze --target=i', 'i', 'istio'],
  ['glassmesh analyze -f example/can', 'example/can', 'example/canary.yaml'],
  ['glassmesh pc route -f example storef', 'storef', 'storefront.default'],
])('bash completes `%s`', async (line, word, completed) => {
  const terminal = await Terminal.open();
  const cursor = `COMP_LINE='${line}' COMP_POINT=${line.length} COMP_WORDS=('${word}') COMP_CWORD=0`;
  const { output } = await terminal.run(
    `eval "$(glassmesh completion bash)"; ${cursor}; _glassmesh; echo "$COMPREPLY"`,
  );
  expect(output).toBe(`${completed}\n`);
});

test('fish completes a proxy', async () => {
  const line = "glassmesh completion fish | source; complete -C 'glassmesh pc route -f example storef'";
  expect((await (await Terminal.open()).run(line)).output).toMatch(/^storefront.default\b/);
});

test('zsh is given a command with its description', async () => {
  const cursor = 'words=(glassmesh ana) CURRENT=2; _describe() { print -l $lines }';
  const { output } = await (await Terminal.open()).run(`eval "$(glassmesh completion zsh)"; ${cursor}; _glassmesh`);
  expect(output).toMatch(/^analyze:find what will not work/);
});
