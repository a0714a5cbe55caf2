import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { runProgram, startDaemon, until } from '../cluster/support/programs.ts';
import { temporaryFolder } from '../support/cli.ts';
import { CLI } from '../support/mesh.ts';
import { sharedMesh } from './shared-mesh.ts';

/** The programs that are left running, as in another terminal, and what each says once it works. */
const DAEMONS = [
  { name: 'up', line: /^glassmesh up\b/, ready: 'Ctrl-C' },
  { name: 'serve', line: /^glassmesh serve /, ready: 'admin API:' },
  { name: 'dashboard', line: /^glassmesh dashboard /, ready: 'Ctrl-C' },
  { name: 'mixer', line: /^glassmesh mixer --/, ready: 'Mixer, mutual TLS' },
  { name: 'watch', line: /^glassmesh test .*--watch/, ready: 'Ctrl-C' },
  { name: 'agent', line: /glassmesh agent --/, ready: 'Envoy is ready' },
  { name: 'envoy', line: /^envoy /, ready: 'all dependencies initialized' },
];
/** What the pages call the reader's own folders. Each is the example. */
const OWN_FOLDER = /^(k8s|manifests|old|new|before)\/$/;
const OWN_FILES = join(import.meta.dirname, 'files');

function inItsShell(line: string) {
  if (line.includes('completion fish')) return ['fish', '--no-config', '-c', line];
  if (line.includes('completion zsh')) return ['zsh', '-fc', `autoload compinit && compinit -u && ${line}`];
  return ['bash', '-o', 'pipefail', '-c', `exec 2>&1; ${line}`];
}

/** A reader's terminal, in a home and repository that has the bundled example as both `example/` and `mesh/`. */
export class Terminal {
  readonly folder = temporaryFolder();
  /** Fills in what a page leaves to its reader. */
  fillIn = (line: string) => line;
  /** The program and arguments that run a line. */
  shell = (line: string): [string, string[]] => ['env', ['-u', 'FORCE_COLOR', '-C', this.folder, ...inItsShell(line)]];
  readonly #daemons = new Map<string, ReturnType<typeof startDaemon>>();
  readonly #env = {
    HOME: this.folder,
    KUBECONFIG: '',
    no_proxy: 'localhost',
    PATH: `${this.folder}/node_modules/.bin:${process.env.PATH}`,
  };

  static async open() {
    const terminal = new Terminal();
    const { folder } = terminal;
    for (const name of ['example', 'mesh']) cpSync('example', join(folder, name), { recursive: true });
    terminal.save('node_modules/.bin/glassmesh', `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`, 0o755);
    symlinkSync(process.env.GLASSMESH_ENVOY, join(folder, 'node_modules/.bin/envoy'));
    symlinkSync(resolve('.'), join(folder, 'node_modules/glassmesh'));
    const commit = 'git -c user.name=reader -c user.email=reader@example.com commit -qm start';
    await terminal.#finish(`git init -qb main && git add mesh example && ${commit} && git branch origin/main`);
    onTestFinished(() => Promise.all([...terminal.#daemons.values()].map((daemon) => daemon.stop())));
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
    const up = this.#daemons.get('up');
    const from = up?.output().length;
    this.save(name, content);
    if (up) await until('a report of the change', () => up.output().slice(from).includes('\n'));
  }

  async run(shown: string): Promise<{ output: string; status: number }> {
    await this.#provideFor(shown);
    const line = this.fillIn(await this.#aimed(shown)).replace(/ +# .*/, '');
    const daemon = DAEMONS.find((each) => each.line.test(line));
    if (daemon) return this.#start(line, daemon);
    const [, name, value] = /^export (\w+)=(.*)/.exec(line) ?? [];
    if (!name) return this.#finish(line);
    const result = await this.#finish(`value=${value} && printf %s "$value"`);
    this.#env[name] = result.output;
    return result;
  }

  /** What a line takes for granted: the reader's own files, and a `serve` behind a state folder. */
  async #provideFor(line: string) {
    for (const [, path] of line.matchAll(/(?:-f |--base |-d @)(\S+)/g)) {
      const source = OWN_FOLDER.test(path) ? 'example' : join(OWN_FILES, path);
      if (existsSync(join(this.folder, path))) continue;
      if (existsSync(source)) cpSync(source, join(this.folder, path), { recursive: true });
      if (path === 'dump.json') {
        const { admin } = (await sharedMesh()).workloads['storefront.default'];
        this.save(path, await (await fetch(`http://${admin}/config_dump?include_eds`)).text());
      }
    }
    if (/^glassmesh (mixer|bootstrap) .*--state-dir/.test(line) && !this.#daemons.has('serve'))
      await this.run('glassmesh serve -f mesh/ --state-dir state/');
  }

  /** Puts a running mesh's addresses in place of those that the page made up. */
  async #aimed(line: string) {
    if (!/--server http:|^curl .*-x /.test(line)) return line;
    const { server, workloads } = this.#daemons.has('up') ? JSON.parse(this.read('up.json')) : await sharedMesh();
    return line
      .replace(/--server \S+/, `--server ${server}`)
      .replace(/-x \S+(?=.*# as ([\w.-]+))/, (_, pod) => `-x ${workloads[pod].httpProxy}`);
  }

  async #finish(line: string) {
    const { stdout, stderr, status } = await runProgram(...this.shell(line), '', this.#env);
    return { output: stdout + stderr, status };
  }

  async #start(line: string, { name, ready }: (typeof DAEMONS)[number]) {
    await this.#daemons.get(name)?.stop();
    if (name === 'up') rmSync(join(this.folder, 'up.json'), { force: true });
    const command = `exec ${line}${name === 'up' ? ' --state-file up.json' : ''}`;
    const daemon = startDaemon(...this.shell(command), { env: this.#env });
    this.#daemons.set(name, daemon);
    const hasAnswered = () => daemon.output().includes(ready) || daemon.hasEnded();
    const works = await until(name, hasAnswered, 90).then(
      () => !daemon.hasEnded(),
      () => false,
    );
    if (works && name === 'dashboard') {
      const { ok } = await fetch(`${/http:\S+/.exec(daemon.output())[0]}api/v1/proxies`);
      return { output: daemon.output(), status: ok ? 0 : 2 };
    }
    return { output: daemon.output(), status: works ? 0 : 2 };
  }
}
