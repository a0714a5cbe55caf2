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
