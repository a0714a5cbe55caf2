// Mixer's answers, as gRPC messages.
import { encode } from '../envoy/encode.ts';
import type { Envoy } from '../envoy/types.ts';
import { LEASE_KEY } from '../generate/mixer/filters.ts';
import type { Refusal } from '../view/mixer/verdicts.ts';
import { framed } from '../xds/grpc-stream.ts';
import { fieldHeader, textField } from '../xds/wire.ts';
import type { HeaderChanges } from './check.ts';
import type { Leases } from './quota.ts';

const CHECK = 'envoy.service.auth.v3.CheckResponse';
const QUOTA = 'envoy.service.ratelimit.v3.RateLimitResponse';

const message = (...pieces: Uint8Array[]): Buffer => Buffer.concat(framed(pieces));

export const ADMITTED = message(encode(CHECK, { status: {} }));
export const OVER_LIMIT = message(encode(QUOTA, { overallCode: 'OVER_LIMIT' }));
export const WITHIN_LIMIT = message(encode(QUOTA, { overallCode: 'OK' }));

const PERMISSION_DENIED = encode(CHECK, { status: { code: 7 } });

/** By hand, since Envoy's enum lacks some of the statuses that a denier has. Each takes two bytes. */
export function refused({ status, message: body }: Refusal): Buffer {
  const denied = Buffer.concat([
    fieldHeader(1, 3),
    Buffer.from([8, (status & 127) | 128, status >> 7]),
    textField(3, body),
  ]);
  return message(PERMISSION_DENIED, fieldHeader(2, denied.length), denied);
}

export function admittedWith({ request, response }: HeaderChanges): Buffer {
  type Option = Envoy<'envoy.config.core.v3.HeaderValueOption'>;
  const headers = [...request].flatMap(([key, { clears, values }]): Option[] =>
    values.length ? [{ header: { key, value: values.join(',') }, append: !clears }] : [],
  );
  const okResponse = {
    headers,
    headersToRemove: [...request].flatMap(([key, { clears, values }]) => (clears && !values.length ? key : [])),
    responseHeadersToAdd: [...response].flatMap(([key, { values }]) =>
      values.map((value): Option => ({ header: { key, value } })),
    ),
  };
  const dynamicMetadata = Object.fromEntries(
    [...response].flatMap(([key, { clears }]) => (clears ? [[key, 'remove']] : [])),
  );
  return message(encode(CHECK, { status: {}, okResponse, dynamicMetadata }));
}

/** Envoy hands the leases back when the request ends. */
export const holding = (leases: Leases): Buffer =>
  message(encode(QUOTA, { overallCode: 'OK', dynamicMetadata: { [LEASE_KEY]: JSON.stringify(leases) } }));
