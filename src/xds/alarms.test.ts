import { expect, onTestFinished, test, vi } from 'vitest';
import { Alarms } from './alarms.ts';

test('each sleeper is woken once, at its last deadline, unless that was cleared', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const alarms = new Alarms();
  const woken = [];
  const [early, moved, cleared] = ['early', 'moved', 'cleared'].map((name) => ({ wake: () => woken.push(name) }));
  const now = performance.now();
  alarms.set(moved, now + 200);
  alarms.set(cleared, now + 50);
  alarms.set(early, now + 100);
  alarms.set(moved, now + 300);
  alarms.clear(cleared);
  vi.advanceTimersByTime(250);
  expect(woken).toEqual(['early']);
  vi.advanceTimersByTime(1000);
  expect(woken).toEqual(['early', 'moved']);
});
