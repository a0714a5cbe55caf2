import type { Database } from '../../base/database.ts';
import { field, from } from '../../base/origin.ts';
import type { ResourceOf } from '../../resources/kinds.ts';
import { SYSTEM_NAMESPACE } from '../../resources/kinds.ts';
import { objects } from '../objects.ts';

export interface MixerAddress {
  readonly host: string;
  readonly port: number;
}

/** The name of the chart's Service and service account, and of the ConfigMap that says where else Mixer is. */
export const MIXER_NAME = 'glassmesh-mixer';
/** The ConfigMap in which a control plane notes its own threads. No user's can have this name. */
export const BUILT_IN_NAME = `${MIXER_NAME}:built-in`;
const MIXER_PORT = 15004;

/** In Mixer's certificate. It is no SPIFFE id, so no workload can pass for Mixer. */
export const MIXER_IDENTITY = 'glassmesh://mixer';

export function parseAddresses(text: string): (MixerAddress | undefined)[] {
  return text
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((each) => {
      const [, bracketed, plain, port] = /^(?:\[([\da-f:]+)\]|([\w.-]+)):(\d{1,5})$/i.exec(each) ?? [];
      return Number(port) > 0 && Number(port) <= 65535
        ? { host: bracketed ?? plain ?? '', port: Number(port) }
        : undefined;
    });
}

export const builtInMixers = (db: Database): ResourceOf<'ConfigMap'> | undefined =>
  objects('ConfigMap').named(db, SYSTEM_NAMESPACE, BUILT_IN_NAME);

export function mixerAddresses(db: Database): readonly MixerAddress[] {
  const { data } = objects('ConfigMap').named(db, SYSTEM_NAMESPACE, MIXER_NAME) ?? builtInMixers(db) ?? {};
  const addresses = parseAddresses(data?.addresses ?? `${MIXER_NAME}.${SYSTEM_NAMESPACE}.svc:${MIXER_PORT}`);
  return addresses.flatMap((each) => from(field(data, 'addresses'), each) ?? []);
}
