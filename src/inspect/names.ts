import type { Labels } from '../mesh/labels.ts';

/** `router` of `envoy.filters.http.router`. */
export const lastPart = (name: string): string => name.slice(name.lastIndexOf('.') + 1);

export const formatLabels = (labels: Labels = {}): string =>
  Object.entries(labels)
    .map((pair) => pair.join('='))
    .join(', ');
