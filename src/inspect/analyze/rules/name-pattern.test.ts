import { expect, it } from 'vitest';
import { findings, insert, onGateway, ruleTester } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('name-pattern');

it('holds the whole name to the pattern of its kind', () => {
  fires(onGateway(insert(), 'my-team-stamp'), ['info', 'my-team-stamp', 'team-.*'], { namePatterns: ['team-.*'] });
  fires([], ['Gateway/shop/public'], { namePatterns: ['Gateway=gw-.*'] });
});

it('is quiet for a name that fits, and without a pattern', () => {
  isQuiet(onGateway(insert(), 'team-stamp'), { namePatterns: ['team-.*'] });
  isQuiet(onGateway(insert()));
});

it('refuses a pattern that is no regex, or for no kind', () => {
  expect(() => findings([], { namePatterns: ['('] })).toThrow('is not a regex');
  expect(() => findings([], { namePatterns: ['Filter=a'] })).toThrow('unknown kind');
});
