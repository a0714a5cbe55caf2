import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, vi } from 'vitest';
import { freePort } from '../../src/local/sockets.ts';
import { temporaryFolder } from '../support/cli.ts';
import { CLI } from '../support/mesh.ts';
import { callsIn } from './pages.ts';

const PROGRAMS = ['glassmesh', 'curl', 'node', 'sed', 'grep', 'head', 'tail', 'test'];
/** They never end, or they act on a cluster or on the machine. Other suites run them. */
const NOT_HERE = /^(serve|agent|bootstrap|dashboard|mixer(?! rule))\b|--(kubeconfig|watch)\b/;
/** The port on which the docs put the gateway. */
const GATEWAY_PORT = /(?<=-p |localhost:)8080/g;

/** Whether all that a line needs is at hand. Nothing may reach anything but the `up` that the test started. */
export function canRun(line: string, exists: (path: string) => boolean, hasUp = false) {
  const bare = line.replace(/'[^']*'| #.*/g, '');
  if (!bare.split(/\|\|?|&&/).every((part) => PROGRAMS.includes(part.trim().split(' ')[0]))) return false;
  if (bare.startsWith('curl')) return hasUp && /localhost:8080| -x 127.0.0.1:\d+ .*# as /.test(line);
  if (bare.includes('--server') && !hasUp) return false;
  const inputs = [...bare.matchAll(/(?:-f|--base|--baseline|^node) ([^-\s]\S*)/g)].map(([, path]) => path);
  return inputs.every(exists) && callsIn(line).every((args) => !NOT_HERE.test(args.join(' ')));
}

/** A reader's terminal, in a repository that has the bundled example as both `example/` and `mesh/`. */
export class Terminal {
  readonly folder = temporaryFolder();
  #up?: { port: number; stop(): Promise<unknown>; output: string };

  static async open() {
    const terminal = new Terminal();
    const { folder } = terminal;
    for (const name of ['example', 'mesh']) cpSync('example', join(folder, name), { recursive: true });
    terminal.save('node_modules/.bin/glassmesh', `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`, 0o755);
    symlinkSync(resolve('.'), join(folder, 'node_modules/glassmesh'));
    const commit = 'git -c user.name=reader -c user.email=reader@example.com -c commit.gpgsign=false commit -qm start';
    await terminal.#finish(`git init -qb main && git add mesh example && ${commit} && git branch origin/main`);
    onTestFinished(() => terminal.#up?.stop());
    return terminal;
  }

  read(name: string) {
    return readFileSync(join(this.folder, name), 'utf8');
  }

  save(name: string, content: string, mode?: number) {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), content, { mode });
  }

  /** As `save`, and waits until a running `up` has reported the change. */
  async edit(name: string, content: string) {
    const up = this.#up;
    const from = up?.output.length;
    this.save(name, content);
    if (up) await vi.waitFor(() => expect(up.output.slice(from)).toContain('\n'), 60_000);
  }

  canRun(line: string) {
    return canRun(line, (path) => existsSync(join(this.folder, path)), Boolean(this.#up));
  }

  /** `up` is left running, as in a second terminal. */
  run(line: string) {
    return line.startsWith('glassmesh up') ? this.#startUp(line.replace(/ #.*/, '')) : this.#finish(this.#aimed(line));
  }

  #spawn(line: string) {
    const { FORCE_COLOR: _, ...inherited } = process.env;
    const env = { ...inherited, no_proxy: 'localhost', PATH: `${this.folder}/node_modules/.bin:${process.env.PATH}` };
    return spawn('bash', ['-c', `exec 2>&1; ${line}`], { cwd: this.folder, env, stdio: ['ignore', 'pipe', 'ignore'] });
  }

  async #finish(line: string) {
    const child = this.#spawn(line);
    const [output, [status]] = await Promise.all([text(child.stdout), once(child, 'close')]);
    return { output, status };
  }

  async #startUp(line: string) {
    await this.#up?.stop();
    rmSync(join(this.folder, 'up.json'), { force: true });
    const port = await freePort();
    const child = this.#spawn(`exec ${line.replace(GATEWAY_PORT, `${port}`)} --state-file up.json`);
    const closed = once(child, 'close');
    const up = { port, output: '', stop: () => Promise.all([closed, child.kill()]) };
    this.#up = up;
    child.stdout.on('data', (chunk) => {
      up.output += chunk;
    });
    await vi.waitUntil(() => up.output.includes('Ctrl-C') || child.exitCode !== null, 60_000);
    return { output: up.output, status: child.exitCode ?? 0 };
  }

  /** Puts the running mesh's addresses in place of those that the page made up. */
  #aimed(line: string) {
    if (!this.#up) return line;
    const { server, workloads } = JSON.parse(this.read('up.json'));
    return line
      .replace(GATEWAY_PORT, `${this.#up.port}`)
      .replace(/--server \S+/, `--server ${server}`)
      .replace(/-x \S+(?=.*# as (\S+))/, (_, pod) => `-x ${workloads[pod].httpProxy}`);
  }
}
