// Hides keys and tokens in what is shown. It goes by names and by shape, so it also covers types that have no schema here.
import { type Fields, isObject } from './json.ts';

/** Envoy's own mark. */
export const REDACTED = '[redacted]';

const KEY_FIELD =
  /^(private_?key|pkcs12|private_?key_?provider|session_?ticket_?keys|generic_?secret|json_?key|glassmesh\.ingress\.basic_auth)$/i;
const SECRET_NAME =
  /(^|[^a-z])(authorization|cookie|passw(or)?d|passphrase|secret|token|credentials?|(api|access|private|secret|signing)[^a-z]?key)s?$/;
/** The fields in which a header, a query parameter or a variable has its value, or the value that it must have. */
const VALUE_FIELD = /^(value|raw_?value|(string|exact|prefix|suffix|contains|safe_?regex)_?match)$/i;
/** No credential is this short, and a switch such as `allow-credentials: true` is worth seeing. */
const HARMLESS = /^(true|false|\d{0,4})$/;
const INLINE_FIELD = /^inline_?(string|bytes)$/i;

/** Whether a header, a variable or a field of this name holds a credential. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase());
}

/** Whether the value that a rule asks of this header is a credential. Routes match cookies to pick a variant, not a session. */
export const hidesMatch = (name: string): boolean => isSecretName(name) && name.toLowerCase() !== 'cookie';

const PEM_KEY = /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z0-9 ]{0,30}PRIVATE KEY-----|$)/g;
/** How `PRIVATE KEY-----` reads in base64, at each of the three offsets. */
const ENCODED_KEY = /UFJJVkFURSBLRVkt|BSSVZBVEUgS0VZLS|QUklWQVRFIEtFWS0/;
const TOKEN =
  /\b(Bearer|Basic) +(?=[a-zA-Z]{0,15}[\d._~+/=-]|[a-zA-Z]{16})[\w.~+/=-]{6,}|(?<![\w-])eyJ[\w-]{8,}\.[\w.-]{8,}/g;
/** `name = "value"` in a script, `"name": "value"` in JSON, and `("name", "value")` in a call. */
const QUOTED_SETTING = /(?<![\w-])([\w-]{1,60})((?:["']\]? ?[:=,]| ?[:=]) ?["'])([^"'\n]{1,4096})/g;
const QUERY_PARAMETER = /([?&])([\w.-]{1,60})=[^&\s"]+/g;
const URL_PASSWORD = /(:\/\/[^\s/:@]{0,200}:)[^\s/@]{1,200}@/g;
const PRIVATE_JWK_MEMBER = /^(k|d|p|q|dp|dq|qi)$/;

const withoutKeys = (text: string): string => (ENCODED_KEY.test(text) ? REDACTED : text.replace(PEM_KEY, REDACTED));

/** A text without the keys and tokens that can be told from the rest of it. */
export function redactText(text: string): string {
  if (!/[ "'=@]|eyJ|^[\w+/]{40}/.test(text)) return text;
  const hasJwk = text.includes('kty');
  return withoutKeys(text)
    .replace(TOKEN, (_, scheme) => (scheme ? `${scheme} ${REDACTED}` : REDACTED))
    .replace(QUOTED_SETTING, (whole, name, between, value) =>
      (isSecretName(name) && !HARMLESS.test(value)) || (hasJwk && PRIVATE_JWK_MEMBER.test(name))
        ? `${name}${between}${REDACTED}`
        : whole,
    )
    .replace(QUERY_PARAMETER, (whole, mark, name) => (isSecretName(name) ? `${mark}${name}=${REDACTED}` : whole))
    .replace(URL_PASSWORD, `$1${REDACTED}@`);
}

const isInline = (value: unknown): boolean =>
  isObject(value) && Object.keys(value).some((key) => INLINE_FIELD.test(key));

/** The name of a file or of an SDS secret is no secret. */
const holdsKey = (fields: Fields, key: string): boolean =>
  KEY_FIELD.test(key) && !(isObject(fields[key]) && 'filename' in fields[key]);

const secretFields = new Map<string, boolean>();

function isSecretField(key: string): boolean {
  if (secretFields.size > 10_000) secretFields.clear();
  if (!secretFields.has(key)) secretFields.set(key, key === 'users' || isSecretName(key));
  return secretFields.get(key) as boolean;
}

/** Whether all of one field must be hidden. */
export function holdsSecret(fields: Fields, key: string): boolean {
  const value = fields[key];
  if (value === undefined || (typeof value === 'string' && HARMLESS.test(value))) return false;
  if (holdsKey(fields, key) || (key === 'key' && typeof fields.client === 'string')) return true;
  if (isSecretField(key)) return typeof value === 'string' || isInline(value);
  const name = fields.key ?? fields.name ?? fields.headerName;
  return (
    typeof name === 'string' && VALUE_FIELD.test(key) && (/match/i.test(key) ? hidesMatch(name) : isSecretName(name))
  );
}

/** What takes a secret's place. It keeps the shape, so that the result is still a value of its type. */
function blank(value: unknown, key = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => blank(item));
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, blank(item, name)]));
  if (typeof value !== 'string' || key === '@type') return value;
  return key.endsWith('Bytes') ? btoa(REDACTED) : REDACTED;
}

function redactor(hides: typeof holdsSecret, inText: (text: string) => string): <Value>(value: Value) => Value {
  const results = new WeakMap<object, unknown>();
  const visit = (value: unknown): unknown => {
    if (typeof value === 'string') return inText(value);
    if (typeof value !== 'object' || value === null) return value;
    let result = results.get(value) as Record<string, unknown> | undefined;
    if (result) return result;
    const fields = value as Fields;
    for (const key of Object.keys(fields)) {
      const shown = hides(fields, key) ? blank(fields[key], key) : visit(fields[key]);
      if (shown === fields[key]) continue;
      result ??= (Array.isArray(value) ? [...value] : { ...value }) as Record<string, unknown>;
      result[key] = shown;
    }
    results.set(value, result ?? value);
    return result ?? value;
  };
  return <Value>(value: Value) => visit(value) as Value;
}

/** Any JSON value without its keys and tokens; the same object if it has none. Shared parts are visited once. */
export const redact = redactor(holdsSecret, redactText);

/** The same for private keys alone, where all else must stay as it is sent. */
export const redactKeys = redactor(holdsKey, withoutKeys);

/** The same for text that is itself a private key, whatever field it is in. */
export const redactKeyText = redactor(() => false, withoutKeys);
