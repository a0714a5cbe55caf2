// In Node 20, `{ ...a, b }` gives every result a hidden class of its own, which is slow to make and slows all code
// that reads it. `{ ...null, ...a, b }` means the same and shares classes, so the build writes that.
import { readFileSync } from 'node:fs';
import { parseSync, Visitor } from 'oxc-parser';

function withSharedShapes(path, text) {
  const starts = [];
  new Visitor({
    ObjectExpression({ properties: [first, second] }) {
      if (first?.type === 'SpreadElement' && second) starts.push(first.start);
    },
  }).visit(parseSync(path, text).program);
  const cuts = [0, ...starts.sort((a, b) => a - b)];
  return cuts.map((start, at) => text.slice(start, cuts[at + 1])).join('...null, ');
}

export const sharedShapes = {
  name: 'shared shapes',
  setup(build) {
    // js-yaml makes its state in this way, for each document.
    build.onLoad({ filter: /\.ts$|js-yaml\.mjs$/ }, ({ path }) => {
      const text = readFileSync(path, 'utf8');
      return { contents: /\{\s*\.\.\./.test(text) ? withSharedShapes(path, text) : text, loader: 'ts' };
    });
  },
};
