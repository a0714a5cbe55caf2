import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { sizeOf } from '../agent/file-size.ts';
import { findProxy } from '../inspect/find-proxy.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import type { MeshEvent } from './events.ts';

/** Envoy writes its logs out this often. */
const POLL_MS = 200;

/** The access logs that the user asked to see. Each has a file, apart from its Envoy's own messages. */
export class AccessLogs {
  readonly #files = new Map<string, string>();
  readonly #emit: (event: MeshEvent) => void;
  #closed = false;

  constructor(emit: (event: MeshEvent) => void) {
    this.#emit = emit;
  }

  /** Throws if a name means no proxy, or several. */
  show(names: readonly string[], proxies: readonly ProxyIdentity[], folder: string): void {
    for (const { id } of names.map((name) => findProxy(proxies, name)))
      this.#files.set(id, `${folder}/${id}.access.log`);
    for (const [pod, file] of this.#files) void this.#follow(pod, file);
  }

  fileOf(pod: string): string | undefined {
    return this.#files.get(pod);
  }

  close(): void {
    this.#closed = true;
  }

  async #follow(pod: string, file: string): Promise<void> {
    for (let start = sizeOf(file); !this.#closed; await sleep(POLL_MS, undefined, { ref: false })) {
      const size = sizeOf(file);
      try {
        const added = size > start ? createInterface(createReadStream(file, { start, end: size - 1 })) : [];
        for await (const line of added) this.#emit({ type: 'access', pod, line });
      } catch {
        // The file was removed while it was read.
      }
      start = size;
    }
  }
}
