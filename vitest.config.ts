import { defineConfig } from 'vitest/config';

const RULE_TESTS = 'src/inspect/analyze/**/*.test.ts';

export default defineConfig({
  test: {
    globalSetup: 'test/support/global-setup.ts',
    projects: [
      {
        test: {
          name: 'unit',
          include: ['src/**/*.test.ts', 'test/unit/**/*.test.ts'],
          exclude: [RULE_TESTS],
          testTimeout: 60_000,
        },
      },
      // Dozens of small files that share no state. Loading the compiler for each would take far longer than they do.
      { test: { name: 'rules', include: [RULE_TESTS], isolate: false, testTimeout: 60_000 } },
      {
        test: {
          name: 'system',
          include: ['test/system/**/*.test.ts'],
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      { test: { name: 'install', include: ['test/install/*.test.ts'], testTimeout: 240_000, hookTimeout: 600_000 } },
      { test: { name: 'browser', include: ['test/browser/*.test.ts'], testTimeout: 300_000, hookTimeout: 180_000 } },
      { test: { name: 'manual', include: ['test/manual/*.test.ts'], testTimeout: 300_000 } },
      {
        test: {
          name: 'components',
          include: ['test/components/**/*.test.ts'],
          testTimeout: 240_000,
          hookTimeout: 120_000,
        },
      },
    ],
  },
});
