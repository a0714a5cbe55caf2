import type { Mesh } from './mesh.ts';
import { request } from './requests.ts';

export interface Sample {
  name: string;
  labels: Record<string, string>;
  value: number;
}

/** The samples in Prometheus' text format. */
export function parseSamples(text: string): Sample[] {
  return [...text.matchAll(/^(\w+)(?:\{(.*)\})? (\S+)$/gm)].map(([, name, labels = '', value]) => {
    const pairs = [...labels.matchAll(/(\w+)=("(?:[^"\\]|\\.)*")/g)].map(([, label, text]) => [
      label,
      JSON.parse(text),
    ]);
    return { name, labels: Object.fromEntries(pairs), value: Number(value) };
  });
}

/** A pod's samples of one metric that have these labels. */
export async function scrape(mesh: Mesh, pod: string, name: string, labels: Record<string, string> = {}) {
  const { body } = await request(
    mesh.state.workloads[pod.includes('.') ? pod : `${pod}.default`].metrics ?? '',
    '/stats/prometheus',
  );
  const wanted = Object.entries(labels);
  return parseSamples(body).filter(
    (each) => each.name === name && wanted.every(([key, value]) => each.labels[key] === value),
  );
}

export const sumOf = (samples: Sample[]) => samples.reduce((sum, { value }) => sum + value, 0);
