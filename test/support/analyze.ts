// A small shop, and what `analyze` says about it with some objects added.
import { expect } from 'vitest';
import type { TargetName } from '../../src/base/target.ts';
import { Compiler } from '../../src/compile/compiler.ts';
import { analyze } from '../../src/inspect/analyze/analyze.ts';
import type { AnalyzeOptions } from '../../src/inspect/analyze/survey.ts';
import { readText } from '../../src/sources/texts.ts';
import { besides, lua, MANAGER, patch, ROUTER, typed } from './compile.ts';
import { deployment, istio, type Manifest, service, toYaml } from './manifests.ts';

export { besides, lua, MANAGER, patch, ROUTER, typed } from './compile.ts';
export { deployment, istio, service } from './manifests.ts';

export const WEB = 'web.shop.svc.cluster.local';
export const WEB_CLUSTER = `outbound|80||${WEB}`;

export const toWeb = (more: object = {}) => [{ destination: { host: 'web', ...more } }];

export const server = (protocol: string, number: number, hosts: string[], tls?: object) => ({
  port: { number, name: `${protocol.toLowerCase()}-${number}`, protocol },
  hosts,
  tls,
});

export const gatewayOf = (name: string, ...servers: object[]) =>
  istio('Gateway', name, { selector: { istio: 'ingressgateway' }, servers });

/** Routes at the gateway. */
export const edgeRoutes = (name: string, http: object[], spec: object = {}, metadata: object = {}) =>
  istio('VirtualService', name, { hosts: ['shop.example.com'], gateways: ['public'], http, ...spec }, metadata);

/** Routes for the sidecars' requests to `web`. */
export const meshRoutes = (http: object[], name = 'internal', spec: object = {}) =>
  istio('VirtualService', name, { hosts: ['web'], http, ...spec });

/** In the namespace `shop`: `web` on 80 to 8080, `db` on TCP 5432, and the standard gateway in front of `web`. */
export const SHOP: Manifest = [
  deployment('web-v1'),
  service('web', {}, {}, { ports: [{ name: 'http', port: 80, targetPort: 8080 }] }),
  deployment('db'),
  service('db', { 'tcp-sql': 5432 }),
  gatewayOf('public', server('HTTP', 80, ['*.example.com'])),
  edgeRoutes('shop', [{ name: 'main', route: toWeb() }]),
];

const selecting =
  (labels: object, namespace: string) =>
  (patches: object | object[], name = 'filter', spec: object = {}, metadata: object = {}) =>
    istio(
      'EnvoyFilter',
      name,
      { workloadSelector: { labels }, configPatches: [patches].flat(), ...spec },
      { namespace, ...metadata },
    );

export const onGateway = selecting({ istio: 'ingressgateway' }, 'istio-system');
export const onWeb = selecting({ app: 'web' }, 'shop');
export const onDb = selecting({ app: 'db' }, 'shop');

export const insert = (value: object = lua('stamp'), context = 'GATEWAY', listener: object = {}, anchor = ROUTER) =>
  patch('HTTP_FILTER', 'INSERT_BEFORE', besides(anchor, context, listener), value);

export const mergeManager = (fields: object, context = 'GATEWAY') =>
  patch(
    'NETWORK_FILTER',
    'MERGE',
    { context, listener: { filterChain: { filter: { name: MANAGER } } } },
    {
      typed_config: typed('filters.network.http_connection_manager.v3.HttpConnectionManager', fields),
    },
  );

export const mergeHost = (
  value: object = { include_is_timeout_retry_header: true },
  routeConfiguration: object = {},
  context = 'GATEWAY',
) => patch('VIRTUAL_HOST', 'MERGE', { context, routeConfiguration }, value);

export const mergeRoute = (value: object, name = 'main') =>
  patch('HTTP_ROUTE', 'MERGE', { context: 'GATEWAY', routeConfiguration: { vhost: { route: { name } } } }, value);

export const mergeCluster = (
  value: object = { per_connection_buffer_limit_bytes: 9 },
  cluster: object = { service: WEB },
  context = 'GATEWAY',
) => patch('CLUSTER', 'MERGE', { context, cluster }, value);

export const onRequest = (name: string, body: string) => lua(name, `function envoy_on_request(h)\n  ${body}\nend`);
export const onResponse = (name: string, body: string) => lua(name, `function envoy_on_response(h)\n  ${body}\nend`);

export const extAuthz = (name: string, cluster = WEB_CLUSTER, more: object = {}) => ({
  name,
  typed_config: typed('filters.http.ext_authz.v3.ExtAuthz', {
    grpc_service: { envoy_grpc: { cluster_name: cluster, authority: 'a' } },
    ...more,
  }),
});

export const SWITCHED_OFF = { '@type': 'type.googleapis.com/envoy.config.route.v3.FilterConfig', disabled: true };

export type Options = AnalyzeOptions & { target?: TargetName };

export function analyzeText(text: string, { target = 'istio', ...options }: Options = {}) {
  const inputs = readText(text, { target, namespace: 'shop' });
  const compiler = new Compiler({ target });
  compiler.apply(inputs.changes);
  return analyze(compiler, compiler.proxies(), inputs, options).filter(({ code }) => code !== 'implied');
}

export const findings = (added: Manifest, options?: Options) => analyzeText(toYaml([SHOP, added]), options);

/** Assertions about one rule. A finding reads `SEVERITY OBJECT: MESSAGE => HELP`. */
export function ruleTester(code: string) {
  const said = (added: Manifest, options?: Options) => {
    const all = findings(added, options);
    // A test whose input is refused would be quiet for the wrong reason.
    expect(all.filter((each) => /^(unknown-field|invalid-value|missing-field|wrong-type)$/.test(each.code))).toEqual(
      [],
    );
    return all
      .filter((each) => each.code === code)
      .map(({ severity, object, message, help }) => `${severity} ${object}: ${message} => ${help}`);
  };
  return {
    said,
    /** There is one finding, and it has all these words. */
    fires(added: Manifest, words: string[], options?: Options) {
      const texts = said(added, options);
      expect(texts).toHaveLength(1);
      for (const word of words) expect(texts[0]).toContain(word);
    },
    isQuiet: (added: Manifest, options?: Options) => expect(said(added, options)).toEqual([]),
  };
}
