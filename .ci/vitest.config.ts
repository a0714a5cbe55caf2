import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    name: 'cases',
    include: ['.ci/*.test.ts'],
    testTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
  },
});
