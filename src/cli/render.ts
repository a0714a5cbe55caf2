import { byIdentity } from '../base/cached.ts';
import { unique } from '../base/collections.ts';
import { indented } from '../base/words.ts';
import type { RenderedConfig } from '../inspect/rendering.ts';
import { readMesh } from './input/mesh-reader.ts';
import type { InputOptions } from './options.ts';
import { write } from './output/output.ts';

interface RenderOptions extends InputOptions {
  readonly output: 'json' | 'yaml';
}

type Piece = string | Uint8Array;

/** Prints one proxy at a time. Proxies share most of their resources, and each is turned into text once. */
interface Format {
  proxy(id: string, config: RenderedConfig, isFirst: boolean): Piece[];
  end(isEmpty: boolean): string;
}

/** Unless a person is looking, each resource takes one line, which is a third of the size. */
function jsonFormat(): Format {
  const gap = process.stdout.isTTY ? 2 : undefined;
  const textOf = byIdentity((resource: object) =>
    Buffer.from(`,\n      ${JSON.stringify(resource, null, gap).replaceAll('\n', '\n      ')}`),
  );
  return {
    proxy: (id, config, isFirst) => [
      `${isFirst ? '{' : ','}\n  ${JSON.stringify(id)}: {`,
      ...Object.entries(config).flatMap(([kind, resources]: [string, readonly object[]], at) => [
        `${at ? ',' : ''}\n    "${kind}": [`,
        ...resources.map((resource, index) => (index ? textOf(resource) : textOf(resource).subarray(1))),
        resources.length ? '\n    ]' : ']',
      ]),
      '\n  }',
    ],
    end: (isEmpty) => (isEmpty ? '{}\n' : '\n}\n'),
  };
}

async function yamlFormat(): Promise<Format> {
  const { toYaml } = await import('./output/yaml.ts');
  const textOf = byIdentity((resource: object) => Buffer.from(indented(toYaml([resource]), 4)));
  return {
    proxy: (id, config) => [
      `${toYaml(id).trimEnd()}:\n`,
      ...Object.entries(config).flatMap(([kind, resources]: [string, readonly object[]]) => [
        `  ${kind}:${resources.length ? '' : ' []'}\n`,
        ...resources.map(textOf),
      ]),
    ],
    end: (isEmpty) => (isEmpty ? '{}\n' : ''),
  };
}

export async function run(names: string[], options: RenderOptions): Promise<number> {
  const mesh = await readMesh(options, options.target !== 'istio');
  const format = options.output === 'json' ? jsonFormat() : await yamlFormat();
  if (!names.length) await mesh.prepareAll?.();
  const ids = unique(await mesh.proxies(names));
  for (const [at, id] of ids.entries()) {
    const pieces = format.proxy(id, await mesh.config(id), at === 0);
    await write(Buffer.concat(pieces.map((piece) => (typeof piece === 'string' ? Buffer.from(piece) : piece))));
  }
  await write(format.end(!ids.length));
  mesh.report();
  return 0;
}
