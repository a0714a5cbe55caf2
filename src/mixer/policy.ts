import { unique } from '../base/collections.ts';
import { query } from '../base/query.ts';
import type { Credential } from '../identity/credential.ts';
import type { MixerRule } from '../mesh/mixer/model.ts';
import { type Peer, peersOf, workloadKey } from '../mesh/mixer/peers.ts';
import { mixerRule } from '../mesh/mixer/rules.ts';
import { objects } from '../mesh/objects.ts';
import { rootNamespace } from '../mesh/settings.ts';
import { readsOfRule } from '../view/mixer/site.ts';

/** All that Mixer knows of the mesh. */
export interface Policy {
  readonly rootNamespace: string;
  readonly rules: readonly MixerRule[];
  readonly peers: readonly Peer[];
}

/** What the control plane sends a Mixer, in a thread or over the network: each part at first, and when it changes. */
export interface Update {
  readonly policy?: Policy;
  /** Its `root` holds all of the mesh's. */
  readonly credential?: Credential;
}

export const policyOf = query('mixer policy', (db): Policy => {
  const rules = objects('rule')
    .all(db)
    .map((rule) => mixerRule(db, rule));
  const keys = rules
    .flatMap(readsOfRule)
    .flatMap((name) => workloadKey(name, 'source') ?? workloadKey(name, 'destination') ?? []);
  return { rootNamespace: rootNamespace(db), rules, peers: peersOf(db, unique(keys).sort()) };
});
