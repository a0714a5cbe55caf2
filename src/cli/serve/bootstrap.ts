import { completeBootstrap } from '../../agent/bootstrap.ts';
import { withTelemetry } from '../../agent/telemetry-bootstrap.ts';
import { GlassmeshError } from '../../base/error.ts';
import { Compiler } from '../../compile/compiler.ts';
import { Authority } from '../../identity/authority.ts';
import { findProxy } from '../../inspect/find-proxy.ts';
import { parseAddress, reachable, requireLoopback } from '../../server/listen.ts';
import { StateDir } from '../../server/state-dir.ts';
import { readFiles } from '../../sources/files.ts';
import { writePrivately } from '../../sources/write-file.ts';
import { resolveProxy } from '../../view/proxy.ts';
import { connectingBootstrap } from '../../xds/bootstrap.ts';
import type { XdsForm } from '../../xds/resource-types.ts';
import { reportInputs, requirePaths } from '../input/load.ts';
import type { InputOptions } from '../options.ts';
import { write } from '../output/output.ts';

interface BootstrapOptions extends Pick<InputOptions, 'filename' | 'namespace'> {
  readonly stateDir: string;
  readonly out: string;
  readonly xds?: string;
  readonly xdsForm: XdsForm;
  readonly envoyAdmin: string;
}

export async function run([name = '']: string[], options: BootstrapOptions): Promise<number> {
  const admin = requireLoopback(parseAddress(options.envoyAdmin, '--envoy-admin'), "Envoy's admin interface");
  const state = new StateDir(options.stateDir);
  const roots = await state.read('roots');
  const server = options.xds === undefined ? await state.read('address') : parseAddress(options.xds, '--xds');
  if (!roots || !server) {
    throw new GlassmeshError('no-state', `no control plane has run with the state folder ${state.path}`, {
      help: 'first start `glassmesh serve` with the same --state-dir',
    });
  }
  const inputs = await readFiles({
    paths: requirePaths(options.filename),
    namespace: options.namespace,
    target: 'glassmesh',
  });
  reportInputs(inputs);
  const compiler = new Compiler({ target: 'glassmesh' });
  compiler.apply(inputs.changes);
  const identity = findProxy(compiler.proxies(), name, options.namespace);
  const credential = await new Authority(roots).proxyCredential(identity);
  const proxy = resolveProxy(compiler.db, identity);
  const complete = completeBootstrap(connectingBootstrap(identity, reachable(server), credential, options.xdsForm), {
    admin: { socketAddress: { address: reachable(admin).host, portValue: admin.port } },
    runtimeValues: proxy.config.runtimeValues,
  });
  const bootstrap = withTelemetry(complete, proxy);
  await writePrivately(options.out, `${JSON.stringify(compiler.bootstrap(identity, bootstrap), null, 2)}\n`);
  await write(`Wrote ${options.out}, which holds the key of ${identity.id}. Start it with: envoy -c ${options.out}\n`);
  return 0;
}
