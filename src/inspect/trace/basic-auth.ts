import { Buffer } from 'node:buffer';
import { createHash } from 'node:crypto';
import { unpack } from '../../envoy/any.ts';
import type { Envoy } from '../../envoy/types.ts';
import type { Decision, FilterCall } from './filter.ts';

export const BASIC_AUTH = 'envoy.extensions.filters.http.basic_auth.v3.BasicAuth';

export function decideBasicAuth({ hop, config, overrides: [own] }: FilterCall<Envoy<typeof BASIC_AUTH>>): Decision {
  const source = unpack(own, `${BASIC_AUTH}PerRoute`) ?? config;
  const name = config.authenticationHeader?.toLowerCase() ?? 'authorization';
  const header = hop.request?.headers.find(([key]) => key === name)?.[1];
  if (!header?.startsWith('Basic ')) return { says: 'wants a user and a password', source, status: 401 };
  const users = source.users?.inlineString;
  if (!users?.includes('{SHA}'))
    return { says: 'checks the password against a list that is not to be seen', source, uncertain: true };
  const [user, ...password] = Buffer.from(header.slice(6), 'base64').toString().split(':');
  const entry = `${user}:{SHA}${createHash('sha1').update(password.join(':')).digest('base64')}`;
  return users.split('\n').some((line) => line.trim() === entry)
    ? { says: 'knows the user and the password', source }
    : { says: 'does not know the user, or the password', source, status: 401 };
}
