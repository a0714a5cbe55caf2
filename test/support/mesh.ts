import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import type { MeshState } from '../../src/local/mesh-state.ts';
import { type Manifest, toYaml } from './manifests.ts';
import { connectThrough, type RequestOptions, request, requestThrough } from './requests.ts';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
export const INGRESS = 'istio-ingressgateway.istio-system';

/** By file name, without `.yaml`. */
export type Files = Record<string, Manifest>;

export interface MeshOptions {
  /** More arguments for `up`. */
  args?: string[];
  env?: NodeJS.ProcessEnv;
}

const podId = (pod: string) => (pod.includes('.') ? pod : `${pod}.default`);

/** A running `glassmesh up` on real Envoy. A pod is `NAME.NAMESPACE`, or `NAME` in `default`. */
export class Mesh {
  /** Holds the manifests, in `mesh/`. Tests may keep their own files beside that. */
  folder = '';
  /** Both output streams so far. */
  output = '';
  /** Standard output alone. */
  stdout = '';
  process!: ChildProcess;

  /** With no files, it runs the bundled example. */
  async start(files: Files | undefined, { args = [], env }: MeshOptions = {}) {
    this.folder = mkdtempSync(join(tmpdir(), 'mesh-test-'));
    mkdirSync(this.manifests);
    for (const [name, manifest] of Object.entries(files ?? {})) this.write(name, manifest);
    const input = files ? ['-f', this.manifests] : [];
    const command = [CLI, 'up', ...input, '--state-file', this.stateFile, ...args];
    this.process = spawn(process.execPath, command, {
      env: { ...process.env, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    this.process.stdout?.on('data', (chunk) => {
      this.stdout += chunk;
      this.output += chunk;
    });
    this.process.stderr?.on('data', (chunk) => {
      this.output += chunk;
    });
    await this.until('it serves', () => existsSync(this.stateFile) && this.stdout.includes('Ctrl-C'));
    return this;
  }

  async stop() {
    if (this.running) await Promise.all([once(this.process, 'close'), this.process.kill('SIGTERM')]);
    if (this.folder) rmSync(this.folder, { recursive: true, force: true });
  }

  get running() {
    return this.process?.exitCode === null && this.process.signalCode === null;
  }

  get manifests() {
    return join(this.folder, 'mesh');
  }

  get stateFile() {
    return join(this.folder, 'state.json');
  }

  get state(): MeshState {
    return JSON.parse(readFileSync(this.stateFile, 'utf8'));
  }

  /** Saves a file in one step, or deletes it. */
  write(name: string, manifest: Manifest | undefined) {
    const file = join(this.manifests, `${name}.yaml`);
    if (manifest === undefined) return rmSync(file);
    writeFileSync(join(this.folder, 'draft'), toYaml(manifest));
    renameSync(join(this.folder, 'draft'), file);
  }

  /**
   * Saves or deletes a file and waits for `up`'s line about it, which it returns. By then the proxies have acknowledged
   * the change. After a change to a listener, a connection that is already open gets one more answer from the old one.
   */
  async apply(name: string, manifest: Manifest | undefined) {
    const from = this.stdout.length;
    this.write(name, manifest);
    await this.until(`it reports the change to ${name}.yaml`, () => this.stdout.includes('\n', from));
    return this.stdout.slice(from).trim();
  }

  /** As `apply`, and waits until every new listener takes connections. Envoy acknowledges one that is still warming. */
  async activate(name: string, manifest: Manifest | undefined) {
    await this.apply(name, manifest);
    for (const [pod, { admin }] of Object.entries(this.state.workloads)) {
      const warming = async () => (await this.admin(pod, '/stats?filter=total_listeners_warming')).body;
      if (admin) await this.until(`${pod} has no warming listener`, async () => (await warming()).endsWith(': 0\n'));
    }
  }

  /** Waits for output that comes after `action` begins, and returns all of that output. */
  async expectOutput(pattern: RegExp, action: () => unknown) {
    const from = this.output.length;
    await action();
    await this.until(`it prints ${pattern}`, () => pattern.test(this.output.slice(from)));
    return this.output.slice(from);
  }

  /** Fails with `up`'s output if it ends, or after a minute. */
  async until(what: string, holds: () => unknown) {
    for (const deadline = Date.now() + 60_000; !(await holds()); await sleep(5)) {
      if (!this.running || Date.now() > deadline) throw new Error(`gave up waiting until ${what}:\n${this.output}`);
    }
  }

  /** `127.0.0.1:PORT` of a gateway's Service port. */
  gatewayAddress(port = 80, pod = INGRESS) {
    return this.state.gateways[podId(pod)][port];
  }

  /** A request from outside to the ingress gateway: to port 80, or with `tls` to 443. */
  ingress(path = '/', options: RequestOptions = {}) {
    return request(this.gatewayAddress(options.tls ? 443 : 80), path, options);
  }

  /** A request that a pod's application makes. */
  request(pod: string, url: string, options?: RequestOptions) {
    return requestThrough(this.state.workloads[podId(pod)].httpProxy, url, options);
  }

  /** A TCP connection that a pod's application makes to `HOST:PORT`. */
  connect(pod: string, target: string) {
    return connectThrough(this.state.workloads[podId(pod)].httpProxy, target);
  }

  /** A request to a pod's Envoy admin interface. */
  admin(pod: string, path: string, options?: RequestOptions) {
    return request(this.state.workloads[podId(pod)].admin ?? '', path, options);
  }

  log(pod: string, program: 'envoy' | 'command' = 'envoy') {
    return readFileSync(join(this.state.logs, `${podId(pod)}.${program}.log`), 'utf8');
  }
}

/** A mesh for the current test. */
export function startMesh(files: Files | undefined, options?: MeshOptions) {
  const mesh = new Mesh();
  onTestFinished(() => mesh.stop());
  return mesh.start(files, options);
}

/** A mesh that the tests of a file or a `describe` share. A function may first start backends for the files to name. */
export function useMesh(files: Files | undefined | (() => Promise<Files>), options?: MeshOptions) {
  const mesh = new Mesh();
  beforeAll(async () => {
    await mesh.start(typeof files === 'function' ? await files() : files, options);
  });
  afterAll(() => mesh.stop());
  return mesh;
}
