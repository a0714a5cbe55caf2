import { Buffer } from 'node:buffer';
import { createHash } from 'node:crypto';
import { sortedEntries, uniqueBy } from '../../../base/collections.ts';
import type { Database } from '../../../base/database.ts';
import { asFormatText } from '../../../resources/format-text.ts';
import type { ResourceOf } from '../../../resources/kinds.ts';
import type { Annotations } from '../annotations.ts';
import { basicAuth, challengeWith } from '../filters.ts';
import { LINE, oneOf } from '../formats.ts';
import type { HttpRule } from '../lowered.ts';
import { join } from '../rules.ts';
import { referredBy } from './references.ts';

type User = readonly [name: string, hash: string];

const decoded = (base64 = ''): string => Buffer.from(base64, 'base64').toString();

function usersIn({ data }: ResourceOf<'Secret'>, isMap: boolean): User[] {
  if (isMap) return sortedEntries(data).map(([name, hash]) => [name, decoded(hash).trim()]);
  return decoded(data?.auth)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith('#'))
    .map((line) => {
      const [name = '', hash = ''] = line.split(':');
      return [name, hash];
    });
}

const asSha = (hash: string): string =>
  hash.startsWith('{PLAIN}') ? `{SHA}${createHash('sha1').update(hash.slice(7)).digest('base64')}` : hash;

/** Names the scheme alone. No part of a hash may be shown. */
function schemeOf(hash: string): string {
  if (hash.startsWith('$apr1$')) return 'MD5 (apr1)';
  return /^\$2[abxy]?\$/.test(hash) ? 'bcrypt' : 'a scheme other than {SHA}';
}

export function readBasicAuth(db: Database, annotations: Annotations, namespace: string): HttpRule | undefined {
  const type = annotations.guard('auth-type', oneOf('basic', 'digest'));
  if (!annotations.has('auth-type')) {
    return annotations.refuse('auth-secret', 'has no auth-type beside it', 'add auth-type: basic, or remove it');
  }
  if (type === 'digest') {
    return annotations.refuse('auth-type', 'is digest, which Envoy cannot check', 'use basic over TLS, or auth-url');
  }
  if (!annotations.has('auth-secret')) return annotations.refuse('auth-type', 'has no auth-secret', 'add auth-secret');
  const isMap = annotations.guard('auth-secret-type', oneOf('auth-file', 'auth-map')) === 'auth-map';
  const secret = referredBy(db, annotations, 'auth-secret', 'Secret', namespace);
  if (!type || !secret) return undefined;

  const users = uniqueBy(usersIn(secret, isMap), ([name]) => name).map(([name, hash]): User => [name, asSha(hash)]);
  const named = `names the Secret ${namespace}/${secret.metadata.name}`;
  const help = 'make the entries again with `htpasswd -s`, which writes {SHA} hashes, or move the check to auth-url';
  if (!users.length) return annotations.refuse('auth-secret', `${named}, which has no users in its key "auth"`, help);
  const odd = users.filter(([name, hash]) => !name || !/^\{SHA\}[A-Za-z\d+/]{27}=$/.test(hash));
  if (odd[0]) {
    const text = `${named}, in which ${odd.length} of ${users.length} passwords are hashed with ${schemeOf(odd[0][1])}. Envoy checks only {SHA} hashes`;
    return annotations.refuse('auth-secret', text, help);
  }
  const realm = annotations.read('auth-realm', LINE)?.replace(/["\\]/g, '\\$&');
  return join(
    basicAuth(annotations.source('auth-secret', 'auth-type'), users.map((user) => user.join(':')).join('\n')),
    { passwords: `${namespace}/${secret.metadata.name}` },
    realm !== undefined && challengeWith(annotations.source('auth-realm'), asFormatText(`Basic realm="${realm}"`)),
  );
}
