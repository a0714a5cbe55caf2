import type { Compiler } from '../../compile/compiler.ts';
import { redact } from '../../envoy/redact.ts';
import type { Bootstrap } from '../../envoy/types.ts';
import { findProxy } from '../../inspect/find-proxy.ts';
import { fetchJson } from '../input/remote.ts';
import type { InputOptions } from '../options.ts';
import { printJson, printYaml } from '../output/output.ts';

/** Files do not say where the control plane will be. */
const SOME_SERVER = { host: 'CONTROL-PLANE', port: 15012 };

async function fromFiles(name: string, options: InputOptions): Promise<Bootstrap> {
  const { source, dumps } = await (await import('../input/load-source.ts')).loadSource(options);
  const identity = findProxy(source.proxies(), name, options.namespace);
  const dump = dumps.find((each) => each.identity.id === identity.id);
  if (dump) return redact(dump.bootstrap());
  return (await import('../../server/shown-bootstrap.ts')).expectedBootstrap(source as Compiler, identity, SOME_SERVER);
}

export async function showBootstrap(proxy: string, options: InputOptions & { readonly output: string }): Promise<void> {
  const { server, namespace, output } = options;
  const bootstrap = await (server ? fetchJson(server, 'bootstrap', { proxy, namespace }) : fromFiles(proxy, options));
  await (output === 'json' ? printJson : printYaml)(bootstrap);
}
