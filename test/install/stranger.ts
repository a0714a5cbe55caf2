import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, vi } from 'vitest';

const NOBODY = 65534;
const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

/** What would lead back to the checkout, or to this user's caches. */
const OWN_VARIABLES = /^(npm_|GLASSMESH_|XDG_|NODE_PATH$|NODE_ENV$|INIT_CWD$|FORCE_COLOR$|VITEST)/i;

/** A user who is not root, with an empty home outside the checkout. */
export class Stranger {
  readonly home = mkdtempSync(join(tmpdir(), 'glassmesh-stranger-'));
  readonly #registry = execFileSync('npm', ['config', 'get', 'registry'], { encoding: 'utf8' }).trim();

  constructor() {
    this.#own(this.home);
  }

  leave() {
    rmSync(this.home, { recursive: true, force: true });
  }

  /** A shell in a new, empty folder, with the Node of `nodeFolder` first on its PATH. */
  shell(name: string, nodeFolder: string) {
    const folder = join(this.home, name);
    mkdirSync(folder);
    this.#own(folder);
    const inherited = Object.entries(process.env).filter(([variable]) => !OWN_VARIABLES.test(variable));
    const path = process.env.PATH.split(':').filter((each) => !each.includes('node_modules'));
    const env = {
      ...Object.fromEntries(inherited),
      HOME: this.home,
      PATH: [join(folder, 'node_modules/.bin'), nodeFolder, ...path].join(':'),
      npm_config_registry: this.#registry,
      npm_config_audit: 'false',
    };
    const open = (line: string) => spawn('sh', ['-c', line], { ...user, cwd: folder, env });
    return {
      folder,
      /** Resolves to standard output, and fails unless the status is 0. */
      async run(line: string, input?: string | Buffer) {
        const child = open(line);
        child.stdin.end(input);
        const [stdout, stderr, [status]] = await Promise.all([
          text(child.stdout),
          text(child.stderr),
          once(child, 'close'),
        ]);
        expect(status, `${line}\n${stdout}\n${stderr}`).toBe(0);
        return stdout;
      },
      /** Leaves a program running until the test ends. Resolves to its output, once that has `ready`. */
      async start(line: string, ready: RegExp) {
        const child = open(`exec ${line} 2>&1`);
        const closed = once(child, 'close');
        onTestFinished(() => Promise.all([closed, child.kill()]));
        let output = '';
        child.stdout.on('data', (chunk) => {
          output += chunk;
        });
        await vi.waitUntil(() => ready.test(output) || child.exitCode !== null, 180_000);
        expect(output).toMatch(ready);
        return output;
      },
    };
  }

  #own(path: string) {
    if (user.uid) chownSync(path, user.uid, user.gid);
  }
}
