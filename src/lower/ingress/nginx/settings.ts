// All that one Ingress's ingress-nginx annotations say.
import type { Database } from '../../../base/database.ts';
import type { Source } from '../../../base/origin.ts';
import type { Annotations } from '../annotations.ts';
import { FLAG, oneOf, RANGES, type Range } from '../formats.ts';
import type { HttpRule } from '../lowered.ts';
import type { Variant } from '../rules.ts';
import type { Policy } from '../upstream.ts';
import { type Balancing, readBalancing } from './balancing.ts';
import { readBasicAuth } from './basic-auth.ts';
import { type Canary, readCanary } from './canary.ts';
import { type ClientCertificates, readClientCertificates } from './client-certificates.ts';
import { type Cors, readCors } from './cors.ts';
import { type ExternalAuth, readExternalAuth } from './external-auth.ts';
import { type BodyLimit, readBodyLimit, readRateLimits } from './limits.ts';
import { readConnection, readProxying } from './proxying.ts';
import { readRedirect, redirectBy } from './redirects.ts';
import { type Rewrite, readRewrite } from './rewrite.ts';

interface Access {
  readonly allowed?: readonly Range[];
  readonly denied?: readonly Range[];
  readonly rangeSource: Source;
  readonly basic?: HttpRule;
  readonly external?: ExternalAuth;
  /** A client in `allowed` needs no password. */
  readonly anySuffices: boolean;
}

export interface NginxSettings {
  readonly canary?: Canary;
  readonly connection?: Policy;
  readonly balancing?: Balancing;
  readonly access?: Access;
  readonly clientCertificates?: ClientCertificates;
  readonly usesRegex?: boolean;
  readonly rewrite?: Rewrite;
  readonly redirect?: HttpRule;
  readonly appRoot?: HttpRule;
  /** `with TLS`: if the host has a certificate. */
  readonly sslRedirect?: { readonly when: 'always' | 'with TLS'; readonly source: Source };
  readonly passthrough?: { readonly source: Source };
  readonly cors?: Cors;
  readonly bodyLimit?: BodyLimit;
  readonly rateLimits?: readonly Variant[];
  readonly proxying?: HttpRule;
}

function readAccess(db: Database, annotations: Annotations, namespace: string): Access | undefined {
  const name = annotations.has('allowlist-source-range') ? 'allowlist-source-range' : 'whitelist-source-range';
  const allowed = annotations.guard(name, RANGES);
  const denied = annotations.guard('denylist-source-range', RANGES);
  const basic = readBasicAuth(db, annotations, namespace);
  const external = readExternalAuth(db, annotations, namespace);
  const anySuffices = annotations.read('satisfy', oneOf('any', 'all')) === 'any';
  if (anySuffices && basic && external) {
    annotations.warn('satisfy', 'is any, but a request must pass both auth-type and auth-url', 'keep one of the two');
  }
  const rangeSource = annotations.source(name, 'denylist-source-range');
  return (allowed || denied || basic || external) && { allowed, denied, rangeSource, basic, external, anySuffices };
}

/** Those that a canary keeps. For the rest it has its main Ingress's. */
export const countsOnCanary = (name: string): boolean =>
  /^(canary|affinity|session-cookie|upstream-hash-by|load-balance)/.test(name);

export function readNginx(
  db: Database,
  annotations: Annotations,
  namespace: string,
  isDialect: boolean,
): NginxSettings {
  const canary = readCanary(annotations);
  const balancing = readBalancing(annotations);
  if (canary) return { canary, balancing };

  const access = readAccess(db, annotations, namespace);
  const clientCertificates = readClientCertificates(db, annotations, namespace);
  const passes = annotations.read('ssl-passthrough', FLAG);
  if (passes && (access || clientCertificates)) {
    const text = 'hides requests from the gateway, so the annotations that restrict access cannot apply';
    annotations.refuse('ssl-passthrough', text, 'remove either it or them');
  }
  const isForced = annotations.read('force-ssl-redirect', FLAG);
  const redirects = annotations.read('ssl-redirect', FLAG) ?? isDialect;
  const source = annotations.source('force-ssl-redirect', 'ssl-redirect');
  return {
    balancing,
    access,
    clientCertificates,
    connection: readConnection(annotations),
    usesRegex: annotations.read('use-regex', FLAG),
    rewrite: readRewrite(annotations),
    redirect: readRedirect(annotations),
    appRoot: redirectBy(annotations, 'app-root', 302),
    sslRedirect: isForced || redirects ? { when: isForced ? 'always' : 'with TLS', source } : undefined,
    passthrough: passes ? { source: annotations.source('ssl-passthrough') } : undefined,
    cors: readCors(annotations),
    bodyLimit: readBodyLimit(annotations),
    rateLimits: readRateLimits(annotations),
    proxying: readProxying(annotations),
  };
}
