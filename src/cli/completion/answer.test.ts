import { expect, test } from 'vitest';
import { program } from '../program.ts';
import { formatAnswer } from './answer.ts';

const complete = async (line: string) =>
  (await formatAnswer(program, line.split(' ')))
    .split('\n')
    .filter(Boolean)
    .map((each) => each.split('\t')[0]);

test.each([
  ['ana', ['analyze']],
  ['help ana', ['analyze']],
  ['__', []],
  ['pc -f example ro', ['route']],
  ['pc route --na', ['--namespace', '--name']],
  ['agent --token', ['--token-file']],
  ['agent ca', ['capture']],
  ['analyze -o ', ['text', 'json', 'sarif']],
  ['analyze --target=i', ['--target=istio']],
  ['analyze -f ', [':files']],
  ['analyze --baseline=', [':files']],
  ['analyze -n ', []],
  ['version ', ['--output', '--help']],
  ['completion z', ['zsh']],
  ['pc -f example route cat', ['catalog-v1.default', 'catalog-v2.default']],
  ['render --filename=example prices.default sto', ['stock.default', 'storefront.default']],
  ['trace -f example --from i', ['istio-ingressgateway.istio-system', 'ingress']],
  ['explain -f example Dest', ['DestinationRule/default/catalog']],
  ['render -f no-such-folder s', []],
  ['render -f - s', []],
])('`%s` completes to %j', async (line, words) => {
  expect(await complete(line)).toEqual(words);
});
