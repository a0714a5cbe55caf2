import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { stat } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { Hono } from 'hono';
import { GlassmeshError } from '../../base/error.ts';
import { isObject } from '../../envoy/json.ts';
import { parseJsonFile } from '../../resources/json-file.ts';
import { readTextFile } from '../../sources/text-file.ts';
import { builtFile } from './page.ts';

/** What `profile` is to measure. */
export interface ProfileInput {
  readonly paths: readonly string[];
  readonly namespace?: string;
  readonly envoy?: string;
}

export interface ProfileState<Profile = unknown> {
  readonly canRun: boolean;
  readonly running?: { readonly message: string; readonly percent: number };
  /** What the last run printed, if it failed. */
  readonly failure?: string;
  readonly profile?: Profile;
  /** In RFC 3339. */
  readonly takenAt?: string;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'exit'] as const;
const MOST_FAILURE_LINES = 30;

/** What `profile -o json` wrote to a file. */
export async function savedProfile(file: string): Promise<Pick<ProfileState, 'profile' | 'takenAt'>> {
  const help = 'write one with `glassmesh profile -f FOLDER -o json > FILE`';
  const code = 'bad-profile';
  const profile = parseJsonFile(readTextFile(file, code), { file, noun: 'the profile', code, help });
  const isCost = (row: unknown): boolean => isObject(row) && isObject(row.noise) && isObject(row.baseline);
  if (!isObject(profile) || !Array.isArray(profile.filters) || !profile.filters.every(isCost) || !profile.skipped)
    throw new GlassmeshError(code, `${file} is no profile: it lacks the figures`, { help });
  return { profile, takenAt: (await stat(file)).mtime.toISOString() };
}

/** In a process of its own, so that its load neither slows the server nor is slowed by it. */
async function measure(
  { paths, namespace, envoy }: ProfileInput,
  onProgress: (progress: ProfileState['running']) => void,
): Promise<Omit<ProfileState, 'canRun'>> {
  const options = [...paths.map((path) => ['filename', path]), ['namespace', namespace], ['envoy', envoy]];
  const flags = options.flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`));
  const child = spawn(process.execPath, [builtFile('cli.js'), 'profile', '--output=json', ...flags], {
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const stop = (): boolean => child.kill();
  for (const signal of SIGNALS) process.once(signal, stop);
  const said: string[] = [];
  createInterface({ input: child.stderr }).on('line', (line) => {
    const [, percent, message] = /^ *(\d+)% (.*)$/.exec(line) ?? [];
    if (message) onProgress({ message, percent: Number(percent) });
    else said.push(line);
  });
  try {
    const [output, [status]] = await Promise.all([text(child.stdout), once(child, 'close')]);
    if (status === 0) return { profile: JSON.parse(output), takenAt: new Date().toISOString() };
    return { failure: said.slice(-MOST_FAILURE_LINES).join('\n').trim() || 'profile was stopped' };
  } finally {
    for (const signal of SIGNALS) process.off(signal, stop);
  }
}

/** GET has the latest profile, and POST takes a new one. That runs the input's Lua, so it needs `input` to be given. */
export function profileApi(input: ProfileInput | undefined, file?: string): Hono {
  const canRun = input !== undefined && !input.paths.includes('-');
  let latest: Omit<ProfileState, 'canRun'> = {};
  const update = (changes: typeof latest): void => {
    latest = { ...latest, ...changes };
  };
  const state = async (): Promise<object> => ({
    canRun,
    ...latest,
    ...(file !== undefined && !latest.profile && (await savedProfile(file))),
  });
  const start = (): void => {
    if (!canRun) throw new GlassmeshError('not-allowed', 'this dashboard was not started with --allow-profile');
    if (latest.running) return;
    update({ running: { message: 'starting', percent: 0 }, failure: undefined });
    void measure(input, (running) => update({ running }))
      .catch((error) => ({ failure: String(error) }))
      .then((result) => update({ ...result, running: undefined }));
  };
  return new Hono().on(['GET', 'POST'], '/api/v1/page/profile', async (context) => {
    if (context.req.method === 'POST') start();
    return context.json(await state());
  });
}
