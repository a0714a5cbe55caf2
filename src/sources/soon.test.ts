import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { soon } from './soon.ts';

const endOfCallback = () => new Promise((resolve) => process.nextTick(resolve));

test('a request that comes alone waits for no turn, and those of a burst share one run', async () => {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const work = vi.fn();
  const request = soon(work);
  request();
  request();
  expect(work).toHaveBeenCalledTimes(0);
  await endOfCallback();
  expect(work).toHaveBeenCalledTimes(1);

  for (let count = 0; count < 3; count++) {
    request();
    await endOfCallback();
  }
  expect(work).toHaveBeenCalledTimes(1);
  await setImmediate();
  expect(work).toHaveBeenCalledTimes(2);

  clock.mockReturnValue(1000);
  request();
  await endOfCallback();
  expect(work).toHaveBeenCalledTimes(3);
});
