import { unique } from '../../base/collections.ts';
import type { Envoy } from '../../envoy/types.ts';
import { addHeader, type HttpRequest, header, setHeader } from './request.ts';

/** Fills in `%%` and `%REQ(name)%`. Any other variable stays as it is written, standing for a value that is not known. */
export function expand(format: string, request: HttpRequest): string {
  return format.replace(/%%|%REQ\(([^)?]+)(?:\?([^)]+))?\)%/g, (_, name, otherwise = '') =>
    name ? (header(request, name) ?? header(request, otherwise) ?? '') : '%',
  );
}

export function applyHeader(
  request: HttpRequest,
  option: Envoy<'envoy.config.core.v3.HeaderValueOption'>,
  source = request,
): HttpRequest {
  const { key = '', value: format = '' } = option.header ?? {};
  const value = expand(format, source);
  const action = option.append === false ? 'OVERWRITE_IF_EXISTS_OR_ADD' : option.appendAction;
  const exists = header(request, key) !== undefined;
  if ((!value && !option.keepEmptyValue) || action === (exists ? 'ADD_IF_ABSENT' : 'OVERWRITE_IF_EXISTS'))
    return request;
  return action?.startsWith('OVERWRITE') ? setHeader(request, key, value) : addHeader(request, key, value);
}

/** The names of the headers that differ, in words. Their values may be secret. */
export function describeChanges(before: HttpRequest, after: HttpRequest): string | undefined {
  const names = unique([...before.headers, ...after.headers].map(([name]) => name));
  const changed = names.filter((name) => header(before, name) !== header(after, name));
  return (
    changed.map((name) => `${header(after, name) === undefined ? 'removes' : 'sets'} ${name}`).join(', ') || undefined
  );
}
