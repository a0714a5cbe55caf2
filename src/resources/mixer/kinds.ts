// Mixer's kinds. An object keeps the spelling that it was written in, so that a path in it is a path in the user's file.
import type { Fields } from '../../envoy/json.ts';

const MIXER_GROUP = 'config.istio.io';
export const MIXER_VERSION = `${MIXER_GROUP}/v1alpha2`;

/** With `remote`, a rule goes to Mixer even where the proxy could decide it. */
export const WAY_ANNOTATION = 'glassmesh/mixer';

export type Phase = 'check' | 'quota' | 'report';

export const TEMPLATES = {
  checknothing: 'check',
  listentry: 'check',
  quota: 'quota',
  metric: 'report',
  logentry: 'report',
} as const satisfies Record<string, Phase>;

export type Template = keyof typeof TEMPLATES;

/** The built-in adapters, with the templates that each takes. */
export const ADAPTERS = {
  denier: ['checknothing', 'listentry', 'quota'],
  listchecker: ['listentry'],
  memquota: ['quota'],
  redisquota: ['quota'],
  prometheus: ['metric'],
  stdio: ['logentry', 'metric'],
} as const satisfies Record<string, readonly Template[]>;

export type BuiltInAdapter = keyof typeof ADAPTERS;

const words = (text: string): string[] => text.split(' ');

/** Istio's other adapters and templates that never decided a request. */
export const OTHER_OBSERVERS = words(
  'circonus cloudwatch dogstatsd fluentd kubernetesenv noop signalfx solarwinds stackdriver statsd zipkin ' +
    'edge kubernetes reportnothing tracespan',
);
/** Those that could. */
export const OTHER_DECIDERS = words('bypass opa rbac servicecontrol apikey authorization');

export const isTemplate = (name: string): name is Template => Object.hasOwn(TEMPLATES, name);
export const isBuiltInAdapter = (name: string): name is BuiltInAdapter => Object.hasOwn(ADAPTERS, name);

interface ActionSpec {
  readonly handler: string;
  readonly instances?: readonly string[];
  readonly name?: string;
}

export interface HeaderOperationSpec {
  readonly name: string;
  readonly values?: readonly string[];
  readonly operation?: 'REPLACE' | 'REMOVE' | 'APPEND';
}

export const HEADER_FIELDS = ['requestHeaderOperations', 'responseHeaderOperations'] as const;

export interface RuleSpec {
  readonly match?: string;
  readonly actions?: readonly ActionSpec[];
  readonly requestHeaderOperations?: readonly HeaderOperationSpec[];
  readonly responseHeaderOperations?: readonly HeaderOperationSpec[];
  readonly sampling?: Fields;
}

export interface StringMatch {
  readonly exact?: string;
  readonly prefix?: string;
  readonly regex?: string;
}

export interface QuotaRule {
  readonly match?: readonly { readonly clause?: Readonly<Record<string, StringMatch>> }[];
  readonly quotas?: readonly { readonly quota: string; readonly charge?: number }[];
}

export interface BoundService {
  readonly name?: string;
  readonly namespace?: string;
  readonly domain?: string;
  readonly service?: string;
  readonly labels?: Readonly<Record<string, string>>;
}

type Specs = { [Kind in BuiltInAdapter | Template]: Fields } & {
  rule: RuleSpec;
  handler: { readonly compiledAdapter?: string; readonly adapter?: string; readonly params?: Fields };
  instance: { readonly compiledTemplate?: string; readonly template?: string; readonly params?: Fields };
  QuotaSpec: { readonly rules?: readonly QuotaRule[] };
  QuotaSpecBinding: {
    readonly services?: readonly BoundService[];
    readonly quotaSpecs?: readonly { readonly name: string; readonly namespace?: string }[];
  };
};

export type MixerKind = keyof Specs;
export type MixerBodies = { [Kind in MixerKind]: { readonly spec: Specs[Kind] } };

/** As Istio's CRDs had them. */
export const MIXER_PLURALS: Readonly<Record<MixerKind, string>> = {
  rule: 'rules',
  handler: 'handlers',
  instance: 'instances',
  QuotaSpec: 'quotaspecs',
  QuotaSpecBinding: 'quotaspecbindings',
  denier: 'deniers',
  listchecker: 'listcheckers',
  memquota: 'memquotas',
  redisquota: 'redisquotas',
  prometheus: 'prometheuses',
  stdio: 'stdios',
  checknothing: 'checknothings',
  listentry: 'listentries',
  quota: 'quotas',
  metric: 'metrics',
  logentry: 'logentries',
};

export const MIXER_KINDS = Object.keys(MIXER_PLURALS) as MixerKind[];

export const isMixerKind = (kind: string): kind is MixerKind => Object.hasOwn(MIXER_PLURALS, kind);
