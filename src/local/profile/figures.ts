import type { Cost } from './result.ts';

export type Figure = keyof Cost['noise'];

const fixed = (value: number, digits: number): string => (Number(value.toFixed(digits)) || 0).toFixed(digits);

export const FIGURES: Readonly<Record<Figure, { readonly name: string; format(value: number): string }>> = {
  cpuPercent: { name: 'CPU', format: (value) => `${fixed(value, 1)}%` },
  cpuMicroseconds: { name: 'CPU', format: (value) => `${fixed(value, 0)} µs` },
  p50Milliseconds: { name: 'p50 latency', format: (value) => `${fixed(value, 2)} ms` },
  p99Milliseconds: { name: 'p99 latency', format: (value) => `${fixed(value, 1)} ms` },
  memoryBytes: { name: 'memory', format: (value) => `${fixed(value / 2 ** 20, 1)} MiB` },
};
