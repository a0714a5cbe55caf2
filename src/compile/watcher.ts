import type { Observer } from '../base/graph.ts';
import type { Compiled } from './compiled.ts';
import type { Draft } from './draft.ts';
import type { ResourceType } from './fault.ts';
import type { Version } from './history.ts';
import type { ProxyConfig } from './proxy-config.ts';
import type { Standing } from './standing.ts';
import type { Subject, Verdict } from './verdict.ts';

/** A config as it was handed out, with what accepting it means. */
export interface Offer {
  readonly serial: number;
  readonly compiled: Compiled;
  /** Its revision rises with the inputs that leave the config as it is. */
  standing: Standing;
  /** The versions of EnvoyFilters that are at work in it, and that no proxy has accepted yet. */
  readonly unproven: readonly Version[];
}

/** One connected proxy. */
export interface Watcher extends Subject {
  readonly listener: (compiled: Compiled) => void;
  /** Of its config from the latest inputs. */
  readonly latest: Observer<Draft>;
  /** Of the config that it gets instead, while something is withheld. */
  fallback: Observer | undefined;
  /** The offers that a later one replaced before they were answered. Most proxies never have any. */
  overtaken: WeakMap<ProxyConfig, Offer> | undefined;
  /** The types that it rejects whatever is rolled back. */
  hopeless: readonly ResourceType[];
  verdict: Verdict;
  offer: Offer | undefined;
  accepted: Offer | undefined;
  /** Set while it waits to be looked at again: its offer is known to hold only up to this revision. */
  doubtedAfter: number | undefined;
  /** It is to be decided anew even if its inputs are the same. */
  isStale: boolean;
}
