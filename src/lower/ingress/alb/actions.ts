// ALB's `actions.NAME` annotations.

import { from, type Source } from '../../../base/origin.ts';
import { type Fields, isObject } from '../../../envoy/json.ts';
import { asFormatText } from '../../../resources/format-text.ts';
import type { ServicePortName } from '../../../resources/ingress.ts';
import { serviceName } from '../../../resources/syntax.ts';
import type { Annotations, Format } from '../annotations.ts';
import { between, LINE, PORT, parseJson } from '../formats.ts';
import type { HttpRule } from '../lowered.ts';
import { asSubstitution } from '../nginx/redirects.ts';
import { answer, inEnvoy, join, setHeaders } from '../rules.ts';

/** The port name by which a backend says that its Service's name is that of an action. */
export const USE_ANNOTATION = 'use-annotation';

export interface Forward {
  readonly targets: readonly { readonly service: ServicePortName; readonly weight: number }[];
  readonly stickySeconds?: number;
}

export type Action =
  { readonly forward: Forward } | { readonly rule: (source: Source) => HttpRule; readonly leadsTo?: Listener };

export interface Listener {
  readonly port: number;
  readonly isSecure: boolean;
}

function fixedResponse({ statuscode, contenttype, messagebody = '' }: Fields): Action | undefined {
  const status = between(200, 599).parse(String(statuscode));
  const type = typeof contenttype === 'string' ? LINE.parse(contenttype) : undefined;
  if (!status || typeof messagebody !== 'string' || messagebody.length > 1024) return undefined;
  return {
    rule: (source) =>
      join(
        answer(source, status, messagebody),
        !!type && setHeaders(source, 'response', { 'content-type': asFormatText(type) }),
      ),
  };
}

function redirect(config: Fields): Action | undefined {
  /** None where the request's own part stays. */
  const part = (name: string, same = `#{${name}}`): string | undefined =>
    (config[name] ?? same) === same ? undefined : String(config[name]);
  const protocol = part('protocol');
  const host = part('host');
  const port = part('port');
  const path = part('path', '/#{path}');
  const query = part('query');
  const redirectCode = { HTTP_301: 301, HTTP_302: 302 }[String(config.statuscode)];
  const pathParts = (path ?? '/#{path}').split('#{path}');
  const isValid =
    /^https?$/i.test(protocol ?? 'http') &&
    /^[\w.-]+$/.test(host ?? 'same') &&
    PORT.parse(port ?? '1') &&
    /^\/[!"$-~]*$/.test(pathParts.join('')) &&
    /^[!"$-~]*$/.test(query ?? '');
  if (typeof redirectCode !== 'number' || !isValid) return undefined;
  const scheme = protocol?.toLowerCase();
  const suffix = query ? `?${query}` : '';
  const keepsPath = pathParts.length > 1;
  const substitution = pathParts.map(asSubstitution).join('\\1');
  const regexRewrite = keepsPath && path ? { pattern: { regex: '^/(.*)' }, substitution } : undefined;
  // Envoy takes a fixed query only with a fixed path.
  if (keepsPath && query) return undefined;
  const stripQuery = query !== undefined || undefined;
  const uri = keepsPath ? undefined : `${path}${suffix}`;
  const target = {
    scheme,
    authority: host,
    uri,
    redirectCode,
    ...(port ? { port: Number(port) } : { derivePort: 'FROM_REQUEST_PORT' as const }),
  };
  return {
    rule: (source) =>
      join(
        from(source, { redirect: from(source, target) }),
        (stripQuery || regexRewrite) && inEnvoy(source, { redirect: { stripQuery, regexRewrite } }),
      ),
    leadsTo:
      port && !host && !path && query === undefined ? { port: Number(port), isSecure: scheme === 'https' } : undefined,
  };
}

function forward({ targetgroups: groups, targetgroupstickinessconfig: sticky }: Fields): Action | undefined {
  if (!Array.isArray(groups)) return undefined;
  const targets = groups.filter(isObject).flatMap(({ servicename: name, serviceport, weight = 1 }) => {
    const share = between(0, 999).parse(String(weight));
    if (typeof name !== 'string' || serviceName(name) || !serviceport || share === undefined) return [];
    return [{ service: { name, port: PORT.parse(String(serviceport)) ?? String(serviceport) }, weight: share }];
  });
  if (targets.length < groups.length || !targets.length) return undefined;
  const stickySeconds =
    isObject(sticky) && sticky.enabled ? between(1, 604800).parse(String(sticky.durationseconds)) : undefined;
  return { forward: { targets, stickySeconds } };
}

const ACTION: Format<Action> = {
  wanted:
    'JSON for a fixed-response, a redirect whose parts are each fixed or kept, or a forward to Services (not to target groups in AWS)',
  parse(text) {
    const action = parseJson(text);
    if (!isObject(action)) return undefined;
    const config = action[`${String(action.type).replaceAll('-', '')}config`];
    if (!isObject(config)) return undefined;
    if (action.type === 'fixed-response') return fixedResponse(config);
    return action.type === 'redirect' ? redirect(config) : action.type === 'forward' ? forward(config) : undefined;
  },
};

export const readAction = (annotations: Annotations, name: string): Action | undefined =>
  annotations.read(`actions.${name}`, ACTION);
