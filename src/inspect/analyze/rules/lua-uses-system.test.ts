import { it } from 'vitest';
import { insert, onGateway, onRequest, ruleTester } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('lua-uses-system');

it('names the calls', () => {
  fires(onGateway(insert(onRequest('a', 'io.open(os.getenv("F"))'))), ['info', 'os.getenv', 'io.open']);
  fires(onGateway(insert(onRequest('a', 'local system = os; system.time()'))), ['os.time']);
});

it('is quiet for names that only look alike', () => {
  isQuiet(onGateway(insert(onRequest('a', 'chaos.run("os.exit()")'))));
});
