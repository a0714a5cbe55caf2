import { existsSync } from 'node:fs';
import { connect } from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect as connectTls } from 'node:tls';
import { ControlClient } from '../../agent/control-client.ts';
import { formatHostPort } from '../../base/address.ts';
import { GlassmeshError } from '../../base/error.ts';
import { Authority } from '../../identity/authority.ts';
import { CONTROL_PLANE_NAME } from '../../identity/credential.ts';
import { DISCOVERY_NAME } from '../../lower/injection/layout.ts';
import type { Mixer } from '../../mixer/mixer.ts';
import { guardedDial } from '../../server/dial.ts';
import { type Listening, listen, parseAddress, reachable } from '../../server/listen.ts';
import { WATCH_MIXER } from '../../server/mixer/protocol.ts';
import { createReplica } from '../../server/mixer/replica.ts';
import { StateDir } from '../../server/state-dir.ts';
import { callGrpc } from '../../xds/grpc-call.ts';
import { printDiagnostics } from '../output/diagnostics.ts';
import { addressOf, say, untilStopped } from '../serve/serve-report.ts';
import type { MixerRunOptions } from './mixer-options.ts';

type Watch = () => AsyncGenerator<Buffer>;

const RETRY_MS = 1000;
const KEEPALIVE_MS = 30_000;
const NOTHING = new Uint8Array();

async function watchOf(options: MixerRunOptions, signal: AbortSignal): Promise<Watch> {
  const given = addressOf(options.xds, '--xds');
  if (options.stateDir === undefined) {
    if (!given && !existsSync(options.tokenFile))
      throw new GlassmeshError('no-input', 'Mixer needs a control plane', {
        help: 'give it the --state-dir of a `serve`',
      });
    const server = given ?? { host: DISCOVERY_NAME, port: 15012 };
    const client = new ControlClient({ ...options, server, workload: 'mixer', log: say }, signal);
    return async function* () {
      yield* client.stream(WATCH_MIXER, NOTHING);
    };
  }
  const state = new StateDir(options.stateDir);
  const [roots, server] = [await state.read('roots'), given ?? (await state.read('address'))];
  if (!roots || !server) {
    throw new GlassmeshError('no-state', `no control plane has run with the state folder ${state.path}`, {
      help: 'first start `glassmesh serve` with the same --state-dir',
    });
  }
  const { certificate: cert, key, root: ca } = await new Authority(roots).mixerCredential();
  const tls = { ...reachable(server), servername: CONTROL_PLANE_NAME, cert, key, ca, ALPNProtocols: ['h2'] };
  const createConnection = (): ReturnType<typeof connectTls> => connectTls(tls).setKeepAlive(true, KEEPALIVE_MS);
  return () =>
    callGrpc(connect(`https://${CONTROL_PLANE_NAME}`, { createConnection }), {
      path: WATCH_MIXER,
      request: NOTHING,
      signal,
    });
}

/** While the control plane is away, Mixer goes on with what it has. */
async function follow(mixer: Mixer, watch: Watch, onReady: () => void, signal: AbortSignal): Promise<void> {
  for (let said = ''; !signal.aborted; await sleep(RETRY_MS, undefined, { signal }).catch(() => {})) {
    try {
      for await (const message of watch()) {
        said = '';
        mixer.follow(JSON.parse(String(message)));
        if (mixer.isReady) onReady();
      }
    } catch (error) {
      const { message } = ((error as Error).cause ?? error) as Error;
      if (message !== said && !signal.aborted) say(`cannot follow the control plane, and will try again: ${message}`);
      said = message;
    }
  }
}

export async function run(_operands: string[], options: MixerRunOptions): Promise<number> {
  const [grpc, metrics] = [parseAddress(options.listen, '--listen'), parseAddress(options.metrics, '--metrics')];
  const ending = new AbortController();
  const stopped = untilStopped();
  const watch = await watchOf(options, ending.signal);
  const mixer = await createReplica(options.adapter ?? [], guardedDial(), (diagnostic) =>
    printDiagnostics([diagnostic]),
  );
  const ports: Listening[] = [];
  try {
    const http = await listen(mixer.http, metrics, "Mixer's metrics");
    ports.push(http);
    say(`metrics:           http://${formatHostPort(http.address)}/metrics`);
    await Promise.race([stopped, new Promise<void>((ready) => void follow(mixer, watch, ready, ending.signal))]);
    if (!mixer.isReady) return 0;
    const served = await listen(mixer.grpc, grpc, 'Mixer');
    ports.push(served);
    say(`Mixer, mutual TLS: ${formatHostPort(served.address)}`);
    await stopped;
    await mixer.drain();
    return 0;
  } finally {
    ending.abort();
    await Promise.all([...ports.map((port) => port.close()), mixer.close()]);
  }
}
