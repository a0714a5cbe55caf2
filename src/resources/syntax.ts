// Each check says what is wrong with a text, in words that follow the field's name, or returns undefined.
import { isIP } from 'node:net';
import { quote } from './report.ts';

export type Syntax = (text: string) => string | undefined;

export const mustBe = (value: unknown, what: string): string => `is ${quote(value)}, but must be ${what}`;

const matching =
  (pattern: RegExp, longest: number, what: string): Syntax =>
  (text) =>
    text.length <= longest && pattern.test(text) ? undefined : mustBe(text, `${what}, at most ${longest} in all`);

const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const WORD = '[A-Za-z0-9]([-\\w.]*[A-Za-z0-9])?';

export const dnsLabel = matching(new RegExp(`^${LABEL}$`), 63, 'lower-case letters and digits, with "-" between them');

export const dnsSubdomain = matching(
  new RegExp(`^${LABEL}(\\.${LABEL})*$`),
  253,
  'lower-case letters and digits, with "-" or "." between them',
);

export const serviceName: Syntax = (text) =>
  dnsLabel(text) ?? (/^\d/.test(text) ? mustBe(text, 'a name that starts with a letter') : undefined);

const word = matching(new RegExp(`^${WORD}$`), 63, 'letters and digits, with "-", "_" or "." between them');

export const labelValue: Syntax = (text) => (text === '' ? undefined : word(text));

export const labelKey: Syntax = (text) => {
  const slash = text.indexOf('/');
  if (!word(text.slice(slash + 1)) && (slash < 0 || !dnsSubdomain(text.slice(0, slash)))) return undefined;
  return 'is not a valid key: a name of at most 63 letters, digits, "-", "_" and ".", after an optional "domain/"';
};

/** IANA's rule, which Kubernetes has for the names of container ports. */
export const imageName = matching(/^\w[\w./:@-]*$/, 512, 'the name of an image');

export const portName = matching(
  /^(?=.*[a-z])[a-z0-9]+(-[a-z0-9]+)*$/,
  15,
  'lower-case letters (one or more) and digits, with single "-" between them',
);

export const portNumber = (port: number): string | undefined =>
  port >= 1 && port <= 65535 ? undefined : mustBe(port, 'a port from 1 to 65535');

export const ipAddress: Syntax = (text) => (isIP(text) ? undefined : mustBe(text, 'an IP address'));

/** Never shows the text, which may be a key. */
export const base64: Syntax = (text) => {
  const packed = text.replace(/[\r\n]/g, '');
  return packed.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(packed) ? undefined : 'is not valid base64';
};

/** Empty for what is no URL. */
export function schemeOf(url: string): string {
  return /^([a-z][a-z\d+.-]*):(?!\/\/[^/?#]*\s)/i.exec(url)?.[1]?.toLowerCase() ?? '';
}
