import { once } from 'node:events';

/** Waits for a slow reader, so that large output is never held in memory. */
export async function write(text: string | Uint8Array): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}

export function printJson(value: unknown): Promise<void> {
  return write(`${JSON.stringify(value, null, 2)}\n`);
}

export async function printYaml(value: unknown): Promise<void> {
  const { toYaml } = await import('./yaml.ts');
  return write(toYaml(value));
}
