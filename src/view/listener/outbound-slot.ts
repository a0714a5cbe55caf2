import { from, type Source } from '../../base/origin.ts';
import { networkOfRange } from '../../mesh/cidr.ts';
import { isHttp, isTcp } from '../../mesh/protocol.ts';
import type { Protocol } from '../../mesh/service.ts';
import type { OutboundChain } from './outbound-chains.ts';

export interface OutboundListener {
  readonly addresses: readonly [string, ...string[]];
  readonly port: number;
  /** It has a socket of its own. The others are handed their connections by `virtualOutbound`. */
  readonly opensSocket: boolean;
  readonly chains: readonly OutboundChain[];
}

/** A service that asks for a listener. Its chains are built only if it gets in. */
export interface Applicant {
  readonly listener: Omit<OutboundListener, 'chains'>;
  readonly protocol: Protocol;
  /** An HTTP port on the wildcard address detects HTTP, and so leaves room for other traffic. */
  readonly detects: boolean;
  readonly chains: () => readonly OutboundChain[];
  readonly source: Source;
}

const SPEAKS_ALONE: readonly Protocol[] = ['Mongo', 'MySQL'];

function matchKey(chain: OutboundChain): string {
  if ('routeName' in chain) return chain.detected ? 'http' : '|';
  const names = new Set(chain.serverNames?.filter((name) => name !== '*'));
  const ranges = new Set(chain.ranges?.filter((range) => !range.startsWith('0.0.0.0')).map(networkOfRange));
  return `${[...names].sort()}|${[...ranges].sort()}`;
}

/** One address and port, which the first applicant takes and later ones may share. */
export class Slot {
  /** An egress listener with a port of its own keeps its slot from the catch-all one. */
  locked = false;
  #listener: Applicant['listener'];
  #protocol: Protocol;
  #chains: OutboundChain[] = [];
  #matches = new Set<string>();

  constructor(first: Applicant) {
    this.#listener = first.listener;
    this.#protocol = first.protocol;
    this.#takeOver(first);
  }

  get listener(): OutboundListener {
    return { ...this.#listener, chains: this.#chains };
  }

  offer(applicant: Applicant): void {
    const [held, asked] = [this.#protocol, applicant.protocol];
    if (this.locked) return;
    const clashes = held !== asked && (SPEAKS_ALONE.includes(held) || SPEAKS_ALONE.includes(asked));
    const isDetected = !isHttp(asked) && !isTcp(asked);
    if (asked === 'HTTP_PROXY' || (isDetected && isHttp(held))) this.#takeOver(applicant);
    else if (!clashes && (isTcp(held) || isTcp(asked))) this.#share(applicant);
  }

  #takeOver(applicant: Applicant): void {
    this.#listener = from(applicant.source, applicant.listener);
    this.#protocol = applicant.detects ? 'AUTO' : applicant.protocol;
    this.#chains = [...from(applicant.source, applicant.chains())];
    this.#matches = new Set(this.#chains.map(matchKey));
  }

  #share(applicant: Applicant): void {
    for (const chain of from(applicant.source, applicant.chains())) {
      const key = matchKey(chain);
      if (!this.#matches.has(key)) this.#chains.push(chain);
      this.#matches.add(key);
    }
    if (!isTcp(this.#protocol) || !isTcp(applicant.protocol)) this.#protocol = 'AUTO';
  }
}
