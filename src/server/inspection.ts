import { compareText, uniqueBy } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { sharingOrigins } from '../base/origin.ts';
import type { Compiler } from '../compile/compiler.ts';
import type { ProxyConfig } from '../compile/proxy-config.ts';
import { fileSecret } from '../identity/file-secret.ts';
import { storedSecret } from '../identity/stored-secret.ts';
import { type SecretSummary, summarize } from '../identity/summary.ts';
import type { Inspection } from '../inspect/inspection.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { secretNames } from '../xds/references.ts';

/** The connected proxies as they describe themselves, and the input's other proxies, by id. */
export function knownProxies(compiler: Compiler): ProxyIdentity[] {
  const all = [...compiler.watched().map(({ identity }) => identity), ...compiler.proxies()];
  return uniqueBy(all, ({ id }) => id).sort((a, b) => compareText(a.id, b.id));
}

/** The same in a replay, where what a proxy says of itself leads to the fields of its Pod. */
function replayedProxies(running: Compiler, replayed: Compiler): ProxyIdentity[] {
  const pods = new Map(replayed.proxies().map((pod) => [pod.id, pod]));
  return knownProxies(running).map((identity) => {
    const pod = pods.get(identity.id) ?? identity;
    const annotations = sharingOrigins(pod.annotations, identity.annotations);
    const metadata = sharingOrigins(pod.metadata, identity.metadata);
    return sharingOrigins(pod, { ...identity, annotations, metadata });
  });
}

/** A running mesh, to be asked about through a replay of it. */
export function inspectionOf(
  { compiler, place, locate }: Pick<Inspection, 'place' | 'locate'> & { readonly compiler: Compiler },
  source: Compiler,
): Inspection {
  const troubled = new Set(
    compiler.watched().flatMap((each) => (each.compiled.withheld.length ? each.identity.id : [])),
  );
  return { source, proxies: replayedProxies(compiler, source), troubled, place, locate };
}

/** Each secret that a config names: as it was `sent`, or else as it would be. */
export function describeSecrets(
  db: Database,
  identity: ProxyIdentity,
  config: ProxyConfig,
  sent: readonly SecretSummary[] = [],
): SecretSummary[] {
  const { namespace, role } = identity;
  const predicted = [...secretNames(config)].map((name): SecretSummary => {
    const secret = fileSecret(name);
    if (secret) return summarize(secret);
    if (!name.includes('://')) return { name, problem: 'it is issued when the proxy asks for it' };
    const answer = storedSecret(db, { namespace, role }, name);
    return 'secret' in answer ? summarize(answer.secret) : { name, problem: answer.refusal.message };
  });
  return uniqueBy([...sent, ...predicted], ({ name }) => name).sort((a, b) => compareText(a.name, b.name));
}
