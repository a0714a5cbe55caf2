import { homedir } from 'node:os';
import { Compiler } from '../../compile/compiler.ts';
import { isEarlyRoutingKind } from '../../resources/early/routing.ts';
import { isIstioKind } from '../../resources/kinds.ts';
import { readFiles } from '../../sources/files.ts';
import { fetchJson } from '../input/remote.ts';
import type { Position } from './position.ts';

/** The names in the mesh that the command line has named so far. A cluster is not asked: its login may prompt. */
export async function namesIn(values: Position['values'], kind: 'proxy' | 'object'): Promise<readonly string[]> {
  const server = values.get('--server')?.at(-1);
  if (server) return kind === 'proxy' ? fetchJson(server, 'proxies') : [];

  const paths = (values.get('--filename') ?? [])
    .filter((path) => path !== '-')
    .map((path) => path.replace(/^~(?=\/)/, homedir));
  const { changes } = await readFiles({ paths, namespace: values.get('--namespace')?.at(-1), target: 'glassmesh' });
  if (kind === 'object')
    return changes.filter((change) => isIstioKind(change.kind) || isEarlyRoutingKind(change.kind)).map(({ id }) => id);
  const compiler = new Compiler({ target: 'glassmesh' });
  compiler.apply(changes);
  return compiler.proxies().map(({ id }) => id);
}
