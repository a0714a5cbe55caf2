// Conditions on a request's host, method and path.
import { present } from '../../base/collections.ts';
import { any } from '../../envoy/any.ts';
import type { Envoy } from '../../envoy/types.ts';
import { headerMatcher, isPathTemplate, matching, patternOf, textMatcher } from './patterns.ts';
import { CLIMBING_PATH, DECEPTIVE_HOST, deceptivePaths, everyHostSpelling, everyPathSpelling } from './spellings.ts';

type Permission = Envoy<'envoy.config.rbac.v3.Permission'>;

/** The tests that Envoy has both for a permission and for a principal. */
export type RequestTest = Pick<Permission, 'header' | 'urlPath'>;

/** One value of a condition. */
export interface Match<Test> {
  /** The test as istiod writes it. */
  readonly test: Test;
  /** Other spellings of what it matches. */
  readonly alike?: readonly Test[];
  /** Requests that pass it, and may be read as something that does not. */
  readonly deceptive?: Test;
}

const pathLike = (regex: string): RequestTest => ({ urlPath: { path: matching(regex) } });
const headerLike = (name: string, regex: string): RequestTest => ({ header: { name, stringMatch: matching(regex) } });

function spelledPath<Test>(test: Test, value: string, like: (regex: string) => RequestTest): Match<Test | RequestTest> {
  if (value === '*') return { test };
  const deceptive = deceptivePaths(value);
  return {
    test,
    alike: [like(everyPathSpelling(value)), pathLike(CLIMBING_PATH)],
    deceptive: deceptive ? pathLike(deceptive) : undefined,
  };
}

export function pathMatch(value: string): Match<Permission> {
  if (!isPathTemplate(value)) return spelledPath({ urlPath: { path: textMatcher(value) } }, value, pathLike);
  const typedConfig = any('envoy.extensions.path.match.uri_template.v3.UriTemplateMatchConfig', {
    pathTemplate: value.replace(/\{(\*\*?)\}/g, '$1'),
  });
  return spelledPath({ uriTemplate: { name: 'uri-template', typedConfig } }, value, pathLike);
}

export function hostMatch(value: string, header = headerMatcher(':authority', value, true)): Match<RequestTest> {
  const [spellings, { form }] = [everyHostSpelling(value), patternOf(value)];
  return {
    test: { header },
    alike: present([spellings !== undefined && headerLike(':authority', spellings)]),
    deceptive: form === 'prefix' || form === 'suffix' ? headerLike(':authority', DECEPTIVE_HOST) : undefined,
  };
}

export function serverNameMatch(value: string): Match<Permission> {
  const spellings = everyHostSpelling(value);
  return {
    test: { requestedServerName: textMatcher(value) },
    alike: present([spellings !== undefined && { requestedServerName: matching(spellings) }]),
  };
}

export function methodMatch(value: string): Match<RequestTest> {
  return {
    test: { header: headerMatcher(':method', value) },
    alike: present([value !== '*' && { header: headerMatcher(':method', value, true) }]),
  };
}

/** A condition on any header. Some headers are the host, the method and the path by another name. */
export function headerMatch(name: string, value: string): Match<RequestTest> {
  const header = headerMatcher(name, value);
  switch (name.toLowerCase()) {
    case 'host':
    case ':authority':
      return hostMatch(value, header);
    case ':method':
      return { ...methodMatch(value), test: { header } };
    case ':path':
      return spelledPath({ header }, value, (regex) => headerLike(':path', regex));
    default:
      return { test: { header } };
  }
}
