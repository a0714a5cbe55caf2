import { it } from 'vitest';
import { deployment, istio, meshRoutes, ruleTester, toWeb } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('empty-subset');

const rule = istio('DestinationRule', 'web', {
  host: 'web',
  subsets: ['v1', 'v2'].map((version) => ({ name: version, labels: { version } })),
});
const split = (weight) =>
  meshRoutes([
    {
      route: [
        { ...toWeb({ subset: 'v1' })[0], weight: 100 - weight },
        { ...toWeb({ subset: 'v2' })[0], weight },
      ],
    },
  ]);

it('lists the labels that the endpoints have', () => {
  fires([rule, split(10)], ['subset v2', 'have version=v1']);
});

it('is quiet for a subset that gets no traffic, or that has pods', () => {
  isQuiet([rule, split(0)]);
  isQuiet([rule, split(10), deployment('web-v2')]);
});
