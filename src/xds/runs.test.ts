import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runEncoder } from './runs.ts';
import { textField } from './wire.ts';

const encode = (items) => Buffer.concat(items.map(({ text }) => textField(2, text)));
const joined = (runs) =>
  ['fields', 'digests'].map((part) =>
    Buffer.concat(runs.map((run) => Buffer.from(run[part], 'binary'))).toString('hex'),
  );
const itemsOf = (count: number) => Array.from({ length: count }, (_, at) => ({ text: `item ${at}` }));

test('a list has the same bytes and digests whatever was encoded before it', () => {
  const items = itemsOf(300);
  const property = fc.property(fc.array(fc.shuffledSubarray(items), { maxLength: 4 }), (lists) => {
    const runsOf = runEncoder(encode);
    for (const list of lists) expect(joined(runsOf(list))).toEqual(joined(runEncoder(encode)(list)));
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test('an edit encodes one item, and shares the memory of the rest', () => {
  const encoded = [];
  const runsOf = runEncoder((items) => {
    encoded.push(...items);
    return new Uint8Array(encode(items));
  });
  const items = itemsOf(60).map(({ text }) => ({ text: text.repeat(100) }));
  const [whole] = runsOf(items);
  const runs = runsOf(items.with(50, { text: 'new' }));
  expect(encoded.slice(60)).toEqual([{ text: 'new' }]);
  expect(runs.map(({ fields }) => fields.buffer === whole.fields.buffer)).toEqual([true, false, true]);
});

test('many edits leave a list in few runs', () => {
  const runsOf = runEncoder(encode);
  let items = itemsOf(400);
  for (let at = 0; at < 400; at++) {
    items = items.with(at, { text: 'new' });
    expect(runsOf(items).length).toBeLessThanOrEqual(100);
  }
});
