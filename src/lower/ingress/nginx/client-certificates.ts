import type { Database } from '../../../base/database.ts';
import { from, type Source } from '../../../base/origin.ts';
import type { ResourceOf } from '../../../resources/kinds.ts';
import type { Annotations } from '../annotations.ts';
import { clientName } from '../filters.ts';
import { between, FLAG, oneOf, REGEX } from '../formats.ts';
import type { HttpRule } from '../lowered.ts';
import { answer, type Condition, join, setHeaders, type Variant } from '../rules.ts';
import { redirectBy } from './redirects.ts';
import { referredBy } from './references.ts';

/** It holds for a whole host, since it is part of the handshake. */
export interface ClientCertificates {
  /** Absent if the Secret cannot be used, and the host must refuse traffic. */
  readonly authority?: ResourceOf<'Secret'>;
  readonly depth: number;
  /** The answer to a client without a certificate, unless that is allowed. */
  readonly otherwise?: HttpRule;
  readonly variants: readonly Variant[];
  readonly source: Source;
}

/** One that does not verify has already failed the handshake. */
export const WITHOUT_CERTIFICATE: Condition = { envoy: { tlsContext: { presented: false } } };

const HEADERS = ['ssl-client-verify', 'ssl-client-subject-dn', 'ssl-client-issuer-dn', 'ssl-client-cert'];

export function readClientCertificates(
  db: Database,
  annotations: Annotations,
  namespace: string,
): ClientCertificates | undefined {
  const before = annotations.problems.length;
  const mode = annotations.guard('auth-tls-verify-client', oneOf('on', 'off', 'optional', 'optional_no_ca'));
  if (mode === 'off') return undefined;
  if (!annotations.has('auth-tls-secret')) {
    for (const name of ['auth-tls-verify-client', 'auth-tls-match-cn']) {
      annotations.refuse(name, 'has no auth-tls-secret to check certificates against', 'add auth-tls-secret');
    }
    return undefined;
  }
  if (mode === 'optional_no_ca') {
    const text = 'is optional_no_ca, but the gateway takes only certificates that it can verify';
    annotations.refuse('auth-tls-verify-client', text, 'use optional, or ssl-passthrough to let the backend decide');
  }
  const secret = referredBy(db, annotations, 'auth-tls-secret', 'Secret', namespace);
  if (secret && !secret.data?.['ca.crt']) {
    annotations.refuse('auth-tls-secret', 'names a Secret without the key "ca.crt"', 'put the CA certificates there');
  }
  const name = annotations.guard('auth-tls-match-cn', REGEX);
  const depth = annotations.guard('auth-tls-verify-depth', between(0, 99)) ?? 1;
  const isUsable = annotations.problems.length === before;

  const source = annotations.source('auth-tls-secret', 'auth-tls-verify-client');
  const passes = annotations.read('auth-tls-pass-certificate-to-upstream', FLAG);
  const common = join(
    from(source, { headers: { request: { remove: HEADERS } } }),
    name !== undefined && clientName(annotations.source('auth-tls-match-cn'), name),
  );
  const verified = setHeaders(source, 'request', {
    'ssl-client-verify': 'SUCCESS',
    'ssl-client-subject-dn': '%DOWNSTREAM_PEER_SUBJECT%',
    'ssl-client-issuer-dn': '%DOWNSTREAM_PEER_ISSUER%',
    ...(passes && { 'ssl-client-cert': '%DOWNSTREAM_PEER_CERT%' }),
  });
  const anonymous = join(common, setHeaders(source, 'request', { 'ssl-client-verify': 'NONE' }));
  const isOptional = mode === 'optional';
  const errorPage = redirectBy(annotations, 'auth-tls-error-page', 302);
  return {
    authority: isUsable ? secret : undefined,
    depth,
    otherwise: isOptional ? undefined : (errorPage ?? answer(source, 400, 'a client certificate is required\n')),
    variants: [
      ...(isOptional ? [{ when: WITHOUT_CERTIFICATE, part: anonymous }] : []),
      { part: join(common, verified) },
    ],
    source,
  };
}
