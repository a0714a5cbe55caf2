// Envoy parses a gRPC service's initial_metadata at the first call, long after its ACK, and a mistake then ends it.
import { isObject } from '../envoy/json.ts';
import type { Envoy } from '../envoy/types.ts';
import { HAVE_NO_ARGUMENT, MAY_HAVE_ARGUMENT, NEED_ARGUMENT } from './format-commands.ts';
import { all, each, NONE, type Problems, problem, under } from './problem.ts';

/** It names no part of the value, which may be a credential. */
function flawOf(name: string | undefined, argument: string | undefined): string | undefined {
  if (!name) return 'starts no command';
  if (/^(TYPED_)?CEL$/.test(name) || (name === 'COALESCE' && argument?.includes('CEL"'))) return 'uses CEL';
  if (NEED_ARGUMENT.has(name)) return argument ? undefined : 'starts a command that needs an argument';
  if (HAVE_NO_ARGUMENT.has(name)) return argument ? 'starts a command that takes no argument' : undefined;
  return MAY_HAVE_ARGUMENT.has(name) ? undefined : 'starts an unknown command';
}

function checkValue({ value = '' }: Envoy<'envoy.config.core.v3.HeaderValue'>): Problems {
  for (const { 0: text, 1: name, 2: argument, index } of value.matchAll(
    /%%|%([A-Z0-9_]+)(?:\(([^)]*)\))?(?::\d+)?%|%/g,
  )) {
    const flaw = text !== '%%' && flawOf(name, argument);
    if (flaw) {
      const message = `the % at position ${index + 1} of a value in initial_metadata ${flaw}, so Envoy would crash at the first call`;
      return problem('crashes-envoy', message, 'value');
    }
  }
  return NONE;
}

export const checkGrpcService = ({ initialMetadata }: Envoy<'envoy.config.core.v3.GrpcService'>): Problems =>
  under(each(initialMetadata, checkValue), 'initialMetadata');

/** For a matcher's action, in which a composite filter keeps its filters. No other check looks into one. */
export function checkGrpcServicesWithin(value: unknown): Problems {
  if (Array.isArray(value)) return each(value, checkGrpcServicesWithin);
  if (!isObject(value) || 'typeUrl' in value) return NONE;
  if ((value.envoyGrpc || value.googleGrpc) && Array.isArray(value.initialMetadata)) return checkGrpcService(value);
  return all(...Object.entries(value).map(([key, part]) => under(checkGrpcServicesWithin(part), key)));
}
