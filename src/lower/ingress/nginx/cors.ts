import { from } from '../../../base/origin.ts';
import type { Annotations } from '../annotations.ts';
import { between, FLAG, listOf, matching, TOKEN } from '../formats.ts';
import type { HttpRule } from '../lowered.ts';
import { anyOf, literal } from '../patterns.ts';
import { answer, type Condition, join, setHeaders } from '../rules.ts';

export interface Cors {
  /** nginx answers every OPTIONS request of an allowed origin itself. */
  readonly preflight: HttpRule;
  readonly allowed?: Condition;
  /** For all other requests. */
  readonly part: HttpRule;
}

const METHODS = 'GET, PUT, POST, DELETE, PATCH, OPTIONS';
const HEADERS =
  'DNT,Keep-Alive,User-Agent,X-Requested-With,If-Modified-Since,Cache-Control,Content-Type,Range,Authorization';
const ORIGIN = matching(
  /^(\*|null|[a-z][a-z\d+.-]*:\/\/(\*\.)?[a-z\d.-]+(:\d+)?)$/i,
  '"*" or an origin such as https://example.com',
);

export function readCors(annotations: Annotations): Cors | undefined {
  if (!annotations.read('enable-cors', FLAG)) return undefined;
  const source = annotations.source(...annotations.all().flatMap(({ name }) => (name.includes('cors') ? [name] : [])));
  const names = (name: string): string | undefined =>
    annotations.read(name, listOf(TOKEN)) && annotations.get(name)?.value.replace(/\s+/g, ' ');
  const origins = annotations.has('cors-allow-origin') ? annotations.read('cors-allow-origin', listOf(ORIGIN)) : ['*'];
  if (!origins) return undefined;
  const allowCredentials = annotations.read('cors-allow-credentials', FLAG) ?? true;
  const exposed = names('cors-expose-headers');
  const isOpen = origins.includes('*');
  // Envoy's own filter would repeat the origin in place of `*`, and so let any site make requests with credentials.
  const headers = setHeaders(source, 'response', {
    'access-control-allow-origin': isOpen ? '*' : '%REQ(origin)%',
    'access-control-allow-methods': names('cors-allow-methods') ?? METHODS,
    'access-control-allow-headers': names('cors-allow-headers') ?? HEADERS,
    'access-control-max-age': `${annotations.read('cors-max-age', between(0, 2 ** 31)) ?? 1728000}`,
    ...(allowCredentials && { 'access-control-allow-credentials': 'true' }),
    ...(exposed && { 'access-control-expose-headers': exposed }),
  });
  const regex = `(?i)${anyOf(origins.map((origin) => origin.split('*').map(literal).join('[a-z0-9-]+')))}`;
  return {
    preflight: join(answer(source, 204), headers),
    allowed: isOpen ? undefined : { header: ['origin', from(source, { regex })] },
    part: headers,
  };
}
