import { X509Certificate } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runAgent } from '../../agent/agent.ts';
import { findEnvoy } from '../../agent/find-envoy.ts';
import { GlassmeshError } from '../../base/error.ts';
import type { KeyPair } from '../../identity/certificate.ts';
import { flawOfPair } from '../../identity/secret-flaws.ts';
import { METRICS_VARIABLE, PROBES_VARIABLE } from '../../lower/injection/layout.ts';
import { dnsSubdomain } from '../../resources/syntax.ts';
import { parseAddress } from '../../server/listen.ts';
import { writePrivately } from '../../sources/write-file.ts';
import { say, untilStopped } from '../serve/serve-report.ts';

interface AgentFlags {
  readonly name: string;
  readonly server: string;
  readonly rootFile: string;
  readonly tokenFile: string;
  readonly stateDir?: string;
  readonly statusPort: number;
  readonly exposeStatus?: boolean;
  readonly envoy?: string;
  readonly logLevel: string;
  readonly componentLogLevel: string;
  readonly bootstrapOverride?: string;
}

/** The key, then the certificates, so that one rename replaces both. */
const IDENTITY_FILE = 'identity.pem';
const DEFAULT_CONCURRENCY = 2;

const log = (line: string): void => say(`${new Date().toISOString()} agent: ${line}`);

function attempt<Value>(what: string, action: () => Value): Value {
  try {
    return action();
  } catch (cause) {
    throw new GlassmeshError('bad-setting', `cannot use ${what}: ${(cause as Error).message}`, { cause });
  }
}

const textOf = (file: string): string => attempt(file, () => readFileSync(file, 'utf8'));

const variable = <Value>(name: string): Value | undefined =>
  attempt(`$${name}`, () => JSON.parse(process.env[name] || 'null') ?? undefined);

function keptCertificate(file: string): KeyPair | undefined {
  if (!existsSync(file)) return undefined;
  const [key = '', ...chain] = textOf(file).split(/(?=-----BEGIN CERTIFICATE)/);
  const certificate = chain.join('');
  const base64 = (text: string): string => Buffer.from(text).toString('base64');
  const flaw = flawOfPair(base64(certificate), base64(key));
  if (!flaw) return { certificate, key };
  log(`${file} is set aside: ${flaw}`);
  return undefined;
}

export async function run(_role: string[], flags: AgentFlags): Promise<number> {
  const terminated = untilStopped();
  const { name, stateDir, bootstrapOverride } = flags;
  const badName = dnsSubdomain(name);
  if (badName) throw new GlassmeshError('bad-setting', `--name ${badName}`);
  attempt(flags.rootFile, () => new X509Certificate(readFileSync(flags.rootFile)));
  if (stateDir) attempt(stateDir, () => mkdirSync(stateDir, { recursive: true, mode: 0o700 }));
  const identityFile = stateDir && join(stateDir, IDENTITY_FILE);
  const certificate = identityFile ? keptCertificate(identityFile) : undefined;
  if (!certificate) textOf(flags.tokenFile);
  await runAgent(
    {
      ...flags,
      server: parseAddress(flags.server, '--server'),
      workload: name,
      envoy: await findEnvoy({ envoy: flags.envoy, log }),
      bootstrapOverride: bootstrapOverride && textOf(bootstrapOverride),
      defaultConcurrency: variable('ISTIO_CPU_LIMIT') ?? DEFAULT_CONCURRENCY,
      exposeStatus: flags.exposeStatus ?? false,
      probes: variable(PROBES_VARIABLE) ?? {},
      appMetrics: variable(METRICS_VARIABLE),
      certificate,
      onCertificate: (pair) => {
        if (identityFile)
          writePrivately(identityFile, pair.key + pair.certificate).catch(({ message }) => log(message));
      },
      log,
    },
    terminated,
  );
  // A scrape or a hook that is still open must not keep the pod from ending.
  return process.exit(0);
}
