import { it } from 'vitest';
import { insert, onGateway, ruleTester } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('undescribed-filter');

const wide = (spec, metadata) => onGateway(insert(), 'filter', { workloadSelector: undefined, ...spec }, metadata);
const described = { annotations: { 'glassmesh/description': 'Stamps responses' } };

it('says what is lacking', () => {
  fires(wide({}), ['info', 'no description and no priority']);
  fires(wide({}, described), ['has no priority']);
});

it('is quiet with both, and for a filter with a selector', () => {
  isQuiet([wide({ priority: 5 }, described), onGateway(insert(), 'narrow')]);
});
