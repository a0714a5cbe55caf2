import { groupBy } from '../../../base/collections.ts';
import { byName } from '../../format.ts';
import { type Box, type Call, type Drawing, merged } from './model.ts';

/** One box, or a fan of them that are drawn as a block. */
export interface Spot {
  readonly id: string;
  readonly boxes: readonly [Box, ...Box[]];
}

const SMALLEST_FAN = 7;

/** Many boxes that have the same callers and the same callees would make a column too tall to take in. */
export function foldFans({ boxes, calls }: Drawing): { readonly spots: Spot[]; readonly calls: Call[] } {
  const ends = groupBy(
    calls.flatMap(({ from, to }) => [
      { id: from, fan: `callers of\n${to}` },
      { id: to, fan: `called by\n${from}` },
    ]),
    ({ id }) => id,
  );
  const fanOf = ({ id }: Box): string =>
    JSON.stringify(
      ends
        .get(id)
        ?.map(({ fan }) => fan)
        .sort() ?? id,
    );
  const sorted = boxes.toSorted((a, b) => byName(a.id, b.id));
  const spots = [...groupBy(sorted, fanOf)].flatMap(([id, alike]): Spot[] =>
    alike.length < SMALLEST_FAN ? alike.map((box) => ({ id: box.id, boxes: [box] })) : [{ id, boxes: alike }],
  );
  const homes = new Map(spots.flatMap((spot) => spot.boxes.map(({ id }) => [id, spot.id])));
  const joined = calls.map((call) => ({ ...call, from: homes.get(call.from) ?? '', to: homes.get(call.to) ?? '' }));
  // The layout puts the last of them on top.
  return { spots, calls: merged(joined).sort((a, b) => byName(`${b.from} ${b.to}`, `${a.from} ${a.to}`)) };
}
