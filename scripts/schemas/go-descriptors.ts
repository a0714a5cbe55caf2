import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromBinary } from '@bufbuild/protobuf';
import { type FileDescriptorProto, FileDescriptorProtoSchema } from '@bufbuild/protobuf/wkt';

/** Downloads what the go.mod in `folder` requires, checked against its go.sum. Gives each module's folder. */
export function downloadModules(folder: string): Map<string, string> {
  const go = (...args: string[]): string => execFileSync('go', args, { cwd: folder, encoding: 'utf8' });
  const required: { Path: string }[] = JSON.parse(go('mod', 'edit', '-json')).Require;
  return new Map(required.map(({ Path }) => [Path, JSON.parse(go('mod', 'download', '-json', Path)).Dir]));
}

const STRING_FORM = /_rawDesc = "" \+\n((?:\t".*\n)+)/;
const BYTES_FORM = /_rawDesc = (?:string\()?\[\]byte\{\n([^}]*)\}/;
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** `source` holds one byte in each character, and so does the result. */
function unescapeGo(source: string): string {
  return source.replace(/\\(x..|u....|U........|.)/g, (_, code: string) => {
    if (code.length === 1) return ESCAPES[code] ?? code;
    const character = String.fromCodePoint(Number.parseInt(code.slice(1), 16));
    return code.startsWith('x') ? character : Buffer.from(character).toString('latin1');
  });
}

function embeddedDescriptor(source: string): Uint8Array | undefined {
  const lines = STRING_FORM.exec(source)?.[1];
  if (lines) return Buffer.from(unescapeGo(lines.replace(/^\t"(.*)"(?: \+)?\n/gm, '$1')), 'latin1');
  const bytes = BYTES_FORM.exec(source)?.[1];
  return bytes === undefined ? undefined : Buffer.from(bytes.replace(/0x|[,\s]/g, ''), 'hex');
}

/** The descriptors that protoc-gen-go embedded in the Go files under `folder`. They hold no comments. */
export function readDescriptors(folder: string): FileDescriptorProto[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.pb.go') && !/(^|\/)(internal|cmd|tests?|testdata)\//.test(path))
    .sort()
    .flatMap((path) => {
      const bytes = embeddedDescriptor(readFileSync(join(folder, path), 'latin1'));
      return bytes ? [fromBinary(FileDescriptorProtoSchema, bytes)] : [];
    });
}

/** `roots` and all that they import, each file after its imports. */
export function withImports(
  roots: readonly FileDescriptorProto[],
  all: readonly FileDescriptorProto[],
): FileDescriptorProto[] {
  const byName = new Map(all.map((file) => [file.name, file]));
  const ordered = new Set<FileDescriptorProto>();
  const add = (name: string): void => {
    const file = byName.get(name);
    if (!file) throw new Error(`no module in go.mod has ${name}`);
    if (ordered.has(file)) return;
    file.dependency.forEach(add);
    ordered.add(file);
  };
  for (const root of roots) add(root.name);
  return [...ordered];
}
