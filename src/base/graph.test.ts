import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Database } from './database.ts';
import { InputTable } from './input.ts';
import { firewall, query } from './query.ts';

const [INPUTS, NODES] = [5, 120];
const inputs = new InputTable<number>();

const node = fc.record({ isFirewall: fc.boolean(), reads: fc.tuple(fc.nat(), fc.nat(), fc.nat()) });
const batch = fc.array(fc.tuple(fc.nat(INPUTS - 1), fc.nat(2), fc.option(fc.nat(NODES - 1))), { maxLength: 3 });

/** Each node reads earlier ones, and what it reads second depends on what it read first. */
function graphOf(nodes) {
  const valueAt = (db, at) =>
    at < INPUTS ? (inputs.get(db, String(at)) ?? 0) : (nodes[at - INPUTS].isFirewall ? guarded : plain)(db, at);
  const compute = (db, at) => {
    const [first, ...others] = nodes[at - INPUTS].reads.map((read) => read % at);
    const choice = valueAt(db, first);
    return (choice + valueAt(db, others[choice % 2])) % 3;
  };
  const [guarded, plain] = [firewall('guarded', compute), query('plain', compute)];
  return valueAt;
}

test('in any graph of queries and firewalls, watchers and readers see what no memory would give', () => {
  const graph = fc.array(node, { minLength: NODES, maxLength: NODES });
  const property = fc.property(graph, fc.array(batch, { minLength: 8 }), (nodes, batches) => {
    const valueAt = graphOf(nodes);
    const [db, alone] = [new Database(), new Database('unshared')];
    const watched = Array.from({ length: NODES / 3 }, (_, at) => INPUTS + 3 * at);
    const seen = [];
    for (const [index, at] of watched.entries()) {
      db.watch(
        () => valueAt(db, at),
        (value) => (seen[index] = value),
      );
    }
    for (const edits of batches) {
      db.update(() => {
        for (const [input, value, read] of edits) {
          for (const each of [db, alone]) inputs.set(each, String(input), value);
          if (read !== null) expect(valueAt(db, read)).toBe(valueAt(alone, read));
        }
      });
      expect(seen).toEqual(watched.map((at) => valueAt(alone, at)));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
