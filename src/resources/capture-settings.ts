// Which connections go through a sidecar. Annotations and flags spell these settings alike, as lists with commas.
import { isIP } from 'node:net';
import { mustBe, portNumber, type Syntax } from './syntax.ts';

const itemsOf = (text: string): string[] =>
  text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);

export const isPort = (text: string): boolean => /^[1-9]\d{0,4}$/.test(text) && !portNumber(Number(text));

function isRange(text: string): boolean {
  const [, address = '', length] = /^([\da-f.:]+)\/(0|[1-9]\d{0,2})$/i.exec(text) ?? [];
  return isIP(address) > 0 && Number(length) <= (isIP(address) === 4 ? 32 : 128);
}

const listOf =
  (isItem: (text: string) => boolean, what: string): Syntax =>
  (text) =>
    itemsOf(text).every(isItem) ? undefined : mustBe(text, what);

const orAll =
  (syntax: Syntax): Syntax =>
  (text) =>
    text.trim() === '*' ? undefined : syntax(text);

const ports = listOf(isPort, 'ports with commas between them, such as 3306,6379');
const ranges = listOf(isRange, 'CIDR ranges with commas between them, such as 10.0.0.0/8,fd00::/64');
const interfaces = listOf((text) => /^\w[\w.-]{0,14}$/.test(text), 'names of interfaces with commas between them');

export const CAPTURE_SYNTAX = {
  includeOutboundIPRanges: orAll(ranges),
  excludeOutboundIPRanges: ranges,
  includeOutboundPorts: ports,
  excludeOutboundPorts: ports,
  includeInboundPorts: orAll(ports),
  excludeInboundPorts: ports,
  excludeInterfaces: interfaces,
  kubevirtInterfaces: interfaces,
} as const;

export type CaptureSetting = keyof typeof CAPTURE_SYNTAX;
/** As written. */
export type CaptureTexts = Readonly<Partial<Record<CaptureSetting, string>>>;
/** An item of `*` stands for all. */
export type CaptureSettings = Readonly<Record<CaptureSetting, readonly string[]>>;

export const CAPTURE_SETTINGS = Object.keys(CAPTURE_SYNTAX) as CaptureSetting[];
export const REROUTE_ANNOTATION = 'istio.io/reroute-virtual-interfaces';

const DEFAULTS: CaptureTexts = { includeOutboundIPRanges: '*', includeInboundPorts: '*' };

export const captureAnnotation = (setting: CaptureSetting): string => `traffic.sidecar.istio.io/${setting}`;

export function captureTextsOf(annotations: Readonly<Record<string, string>>): CaptureTexts {
  const texts = Object.fromEntries(CAPTURE_SETTINGS.map((name) => [name, annotations[captureAnnotation(name)]]));
  return { ...texts, kubevirtInterfaces: annotations[REROUTE_ANNOTATION] ?? texts.kubevirtInterfaces };
}

export function captureSettings(texts: CaptureTexts): CaptureSettings {
  const lists = CAPTURE_SETTINGS.map((name) => [name, itemsOf(texts[name] ?? DEFAULTS[name] ?? '')]);
  return Object.fromEntries(lists) as CaptureSettings;
}
