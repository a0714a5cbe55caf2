import fc from 'fast-check';
import { expect, test } from 'vitest';
import { configChanges } from './config-changes.ts';
import { withoutShared } from './differing-parts.ts';

const versions = [...'abcdefgh'].map((name) => ['1s', '2s'].map((connectTimeout) => ({ name, connectTimeout })));
const configOf = (clusters) => ({ listeners: [], routes: [], clusters, endpoints: [], extensionConfigs: [] });
const config = fc
  .tuple(fc.subarray(versions), fc.infiniteStream(fc.constantFrom(0, 0, 0, 1)), fc.option(fc.nat(8)))
  .map(([some, choices, cut]) => {
    const all = some.map((pair) => pair[choices.next().value]);
    return configOf(cut === null ? [all] : [all.slice(0, cut), all.slice(cut)]);
  });

test('what is left of two configs differs as they do', () => {
  const property = fc.property(config, config, (before, after) => {
    expect(configChanges(...withoutShared([before, after]))).toEqual(configChanges(before, after));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('what they share is left out', () => {
  const [[a], [b, laterB], [c]] = versions;
  expect(withoutShared([configOf([[a, b, c]]), configOf([[a, laterB, c]])])).toEqual([
    configOf([[b]]),
    configOf([[laterB]]),
  ]);
});
