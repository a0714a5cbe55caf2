import { groupBy } from '../../../base/collections.ts';
import { decidingPolicy, mtlsModes } from '../../../mesh/peer-authentication.ts';
import { idOf } from '../../../resources/kinds.ts';
import { tlsUses } from '../client-tls.ts';
import { portsText } from '../policies.ts';
import type { Rule } from '../rule.ts';
import { listIds, listOf } from '../words.ts';

/** By the mode of the server's port. A client's own certificate (MUTUAL) may well be one that the mesh trusts. */
const REFUSED: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  STRICT: {
    DISABLE: 'callers send plaintext to a server that accepts only mTLS',
    SIMPLE: 'callers show no certificate to a server that accepts only mTLS',
  },
  DISABLE: { ISTIO_MUTUAL: 'callers send mTLS to a server that accepts only plaintext' },
};

export const tlsModeConflict: Rule = {
  code: 'tls-mode-conflict',
  severity: 'error',
  explanation: `A DestinationRule's tls block overrides automatic mutual TLS with a mode that the server's
    PeerAuthentication refuses: plaintext or one-way TLS against STRICT, or ISTIO_MUTUAL against DISABLE. The server resets
    each connection, and callers get 503. Remove the tls block.`,
  *check(survey) {
    const { db } = survey;
    const conflicts = tlsUses(survey).flatMap((use) => {
      const { namespace, labels } = use.server;
      const modes = mtlsModes(db, namespace, labels);
      const wanted = modes.ports[use.port] ?? modes.mode;
      const effect = REFUSED[wanted]?.[use.mode];
      const policy = effect && decidingPolicy(db, namespace, labels, use.port);
      return policy ? [{ ...use, wanted, effect, policy: idOf(policy) }] : [];
    });
    for (const alike of groupBy(conflicts, ({ object, path }) => `${object} ${path}`).values()) {
      const [{ object, path, mode, wanted, effect }] = alike;
      const policies = listOf(alike.map(({ policy }) => policy));
      const hosts = listOf(
        alike.map(({ host }) => host),
        3,
      );
      yield {
        object,
        path: [...path, 'mode'],
        message: `${object} sets the TLS mode ${mode} for ${hosts}, which overrides automatic mTLS and conflicts with ${policies} (${wanted}) on ${portsText(alike.map(({ port }) => port))} of ${listIds(alike.map(({ server }) => server))}: ${effect}, so the connection is reset and they get 503`,
        help: `remove the tls block from ${object}, or set its mode to ${wanted === 'STRICT' ? 'ISTIO_MUTUAL' : 'DISABLE'}; if ${mode} is meant, set ${policies} to PERMISSIVE for that port`,
      };
    }
  },
};
