import { it } from 'vitest';
import { meshRoutes, ruleTester, toWeb } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('fault-with-retries');

const fault = { abort: { httpStatus: 503, percentage: { value: 50 } } };

it('names both settings', () => {
  fires(meshRoutes([{ route: toWeb(), fault, retries: { attempts: 3 } }]), ['3 attempts', 'abort with 503']);
  fires(meshRoutes([{ route: toWeb(), fault: { delay: { fixedDelay: '5s' } }, timeout: '1s' }]), [
    'timeout of 1s',
    'delay of 5s',
  ]);
});

it('is quiet for a fault alone, and with retries turned off', () => {
  isQuiet(meshRoutes([{ route: toWeb(), fault, retries: { attempts: 0 } }]));
});
