// The Secrets in which the replicas keep what they share.

import { GlassmeshError } from '../base/error.ts';
import { SYSTEM_NAMESPACE } from '../resources/kinds.ts';
import type { Collection } from '../sources/kubernetes/collection.ts';
import { STATE_TYPES } from '../sources/kubernetes/watched-kinds.ts';

export type StateType = keyof typeof STATE_TYPES;

export interface StateSecret {
  readonly metadata: { readonly name: string; readonly annotations?: Readonly<Record<string, string>> };
  /** In base64. */
  readonly data?: Readonly<Record<string, string>>;
}

export const SECRETS = `/api/v1/namespaces/${SYSTEM_NAMESPACE}/secrets`;

const FORMAT = 'glassmesh/format';
const FORMAT_VERSION = 1;

export const secretsOfType = (type: StateType): Collection => ({
  path: SECRETS,
  query: { fieldSelector: `type=${STATE_TYPES[type]}` },
});

export const stateSecret = (type: StateType, name: string, data: StateSecret['data']): object => ({
  metadata: { name, annotations: { [FORMAT]: String(FORMAT_VERSION) } },
  type: STATE_TYPES[type],
  data,
});

export const describeSecret = ({ metadata }: StateSecret): string => `the Secret ${SYSTEM_NAMESPACE}/${metadata.name}`;

/** Refuses what a later release wrote in a form that this one does not know. */
export function requireKnownFormat(secret: StateSecret): void {
  const format = Number(secret.metadata.annotations?.[FORMAT]);
  if (format > FORMAT_VERSION) {
    const message = `${describeSecret(secret)} has format ${format}, and this release reads up to ${FORMAT_VERSION}`;
    throw new GlassmeshError('state-version', message, { help: 'run the newer release that wrote it' });
  }
}
