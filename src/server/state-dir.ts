import { hash } from 'node:crypto';
import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { HostPort } from '../base/address.ts';
import { GlassmeshError } from '../base/error.ts';
import { reasonOf } from '../base/system-error.ts';
import type { Roots } from '../identity/authority.ts';
import type { CaRecord } from '../identity/ca-roll.ts';
import { writePrivately } from '../sources/write-file.ts';

interface Contents {
  roots: Roots;
  roll: CaRecord;
  /** The compiler's record of accepted versions, which has a version of its own. */
  accepted: unknown;
  /** Where proxies' bootstraps expect the control plane. */
  address: HostPort;
}

const FORMAT_VERSION = 1;

const IF_DELETED: Readonly<Record<keyof Contents, string>> = {
  roots: 'a new CA is made, and every proxy needs a new bootstrap',
  roll: 'a change of CA that is under way skips its overlap',
  accepted: 'objects that are invalid now lose their last accepted version',
  address: 'xDS moves to a free port, unless --xds names the old one',
};

/** What must outlive a restart. The files do not end in `.json`, so that `-f` never takes them for manifests. */
export class StateDir {
  readonly path: string;

  constructor(path: string) {
    this.path = path;
  }

  async read<Name extends keyof Contents>(name: Name): Promise<Contents[Name] | undefined> {
    const file = this.#fileOf(name);
    const text = await readFile(file, 'utf8').catch((cause: NodeJS.ErrnoException) => {
      if (cause.code === 'ENOENT') return undefined;
      throw new GlassmeshError('state-unreadable', `cannot read ${file}: ${reasonOf(cause)}`, { cause });
    });
    if (text === undefined) return undefined;
    const { version, checksum, content } = parse(text);
    if (typeof version === 'number' && version > FORMAT_VERSION) {
      throw new GlassmeshError(
        'state-version',
        `${file} has format ${version}, and this release reads up to ${FORMAT_VERSION}`,
        {
          help: 'run the newer release that wrote it, or use another --state-dir',
        },
      );
    }
    if (version === FORMAT_VERSION && content !== undefined && checksum === hash('sha256', JSON.stringify(content)))
      return content as Contents[Name];
    throw new GlassmeshError('state-damaged', `${file} is damaged`, {
      help: `restore it from a backup. If you delete it, ${IF_DELETED[name]}`,
    });
  }

  async write<Name extends keyof Contents>(name: Name, content: Contents[Name]): Promise<void> {
    // At once, since the caller may go on to change it.
    const json = JSON.stringify(content);
    const text = `{"version":${FORMAT_VERSION},"checksum":"${hash('sha256', json)}","content":${json}}\n`;
    await mkdir(this.path, { recursive: true, mode: 0o700 }).catch((cause: NodeJS.ErrnoException) => {
      throw new GlassmeshError('cannot-write', `cannot make the folder ${this.path}: ${reasonOf(cause)}`, { cause });
    });
    const file = this.#fileOf(name);
    await writePrivately(file, text).catch(async (error) => {
      // So a full disk does not stop a restart.
      if ((await readFile(file, 'utf8').catch(() => undefined)) !== text) throw error;
    });
  }

  #fileOf(name: keyof Contents): string {
    return join(this.path, `${name}.state`);
  }
}

// The parser's message is dropped, because it quotes the text, which may be a key.
function parse(text: string): { version?: unknown; checksum?: unknown; content?: unknown } {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}
