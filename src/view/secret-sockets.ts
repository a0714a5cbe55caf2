import type { ProxyIdentity } from './identity.ts';

/** The secret servers that a proxy's agent says it has, besides the usual one. */
export interface SecretSockets {
  /** One that answers for credential names that start with `sds://`. */
  readonly credentials: boolean;
  /** One that reads certificates from files. */
  readonly files: boolean;
}

export function secretSocketsOf(metadata: ProxyIdentity['metadata']): SecretSockets {
  return { credentials: metadata.credential === 'true', files: metadata['file-credential'] === 'true' };
}
