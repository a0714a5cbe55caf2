import { describe, expect, test } from 'vitest';
import { crds } from '../../../generated/istio-1.29/crds.ts';
import { formatPath } from '../../base/diagnostic.ts';
import { TARGETS } from '../../base/target.ts';
import { readObject } from '../read-object.ts';
import { parseYaml } from '../yaml.ts';

/** Each case is a spec and the one finding in it: `path` for an error, `?path` for a warning, or none. */
function cases(kind, wrap, prefix, table) {
  const { group, versions } = crds.find((crd) => crd.kind === kind);
  describe(`${kind} ${prefix}`, () => {
    test.each(Object.entries(table))('%s', (text, expected) => {
      const object = {
        apiVersion: `${group}/${versions[0]}`,
        kind,
        metadata: { name: 'a' },
        spec: parseYaml(`{${wrap.replace('$', () => text)}}`),
      };
      const { diagnostics } = readObject(object, { namespace: 'shop', target: TARGETS.istio });
      const found = diagnostics
        .filter(({ code }) => code !== 'not-implemented')
        .map(
          ({ severity, path }) =>
            `${severity === 'error' ? '' : '?'}${formatPath(path).slice(prefix.length).replace(/^\./, '') || '.'}`,
        );
      expect(found).toEqual(expected ? [expected] : []);
    });
  });
}

const TO = 'route: [{destination: {host: web}}]';

cases('VirtualService', '$', 'spec', {
  'hosts: [web]': '.',
  [`hosts: ["*"], http: [{${TO}}]`]: 'hosts[0]',
  [`hosts: ["*"], gateways: [edge], http: [{${TO}}]`]: '',
  [`hosts: [a.b.com, c.org, "*.b.com"], http: [{${TO}}]`]: 'hosts[0]',
  [`hosts: [Web.COM., 10.0.0.1, "*-a.b.com"], http: [{${TO}}]`]: '',
  [`hosts: ["web:80"], http: [{${TO}}]`]: 'hosts[0]',
  [`hosts: [web], gateways: [edge.ns], http: [{${TO}}]`]: '?gateways[0]',
  [`hosts: [web], gateways: [mesh, NOT_CHECKED], http: [{${TO}}]`]: '',
  [`hosts: [web], exportTo: [., shop], http: [{${TO}}]`]: 'exportTo[1]',
  [`gateways: [edge], http: [{${TO}}]`]: 'gateways',
  [`hosts: [a.com], tls: [{match: [{sniHosts: [b.com]}], ${TO}}]`]: 'tls[0].match[0].sniHosts[0]',
  [`hosts: [web], http: [{${TO}}, {${TO}}]`]: '?http[1]',
  [`hosts: [web], http: [{match: [{uri: {prefix: /a}}, {uri: {prefix: /a/b}}], ${TO}}]`]: '?http[0].match[1]',
  [`hosts: [web], http: [{match: [{uri: {prefix: /a}, port: 80}, {uri: {prefix: /a/b}}], ${TO}}]`]: '',
  'hosts: [web], http: [{route: [{destination: {host: a}}, {destination: {host: b}}]}]': 'http[0].route',
});

cases('VirtualService', `hosts: [web], http: [{${TO}, $}]`, 'spec.http[0]', {
  'redirect: {uri: /}': 'route',
  'match: [{uri: {regex: "(?=a)"}}]': 'match[0].uri.regex',
  'match: [{withoutHeaders: {a: {regex: "*"}}}]': '',
  'match: [{headers: {"@request.auth.claims.sub": {exact: a}}}]': 'match[0].headers["@request.auth.claims.sub"]',
  'headers: {request: {set: {a: 50%}}}': 'headers.request.set.a',
  'headers: {request: {set: {host: "50%% %REQ(x)% %A([\\"a\\", \\"b\\"])%"}}}': '',
  'headers: {response: {remove: [host]}}': 'headers.response.remove[0]',
  'rewrite: {authority: a}, headers: {request: {set: {Host: b}}}': 'headers.request.set.Host',
  'retries: {attempts: 2, retryOn: "5xx, reset"}': 'retries.retryOn',
  'retries: {attempts: 2, retryOn: "503,reset"}': '',
  'retries: {perTryTimeout: 1s}': 'retries.perTryTimeout',
  'timeout: 1.5ms': 'timeout',
  'fault: {abort: {httpStatus: 99}}': 'fault.abort.httpStatus',
  'corsPolicy: {allowMethods: [get]}': 'corsPolicy.allowMethods[0]',
  'mirrorPercent: 0': '?mirrorPercent',
});

cases('DestinationRule', 'host: web, $', 'spec', {
  'subsets: [{name: v1}, {name: v1}]': 'subsets[1].name',
  'subsets: [{name: v1.0}]': 'subsets[0].name',
  'workloadSelector: {matchLabels: {a: b}}, exportTo: ["*"]': 'exportTo',
  'trafficPolicy: {}': 'trafficPolicy',
});

cases('DestinationRule', 'host: web, trafficPolicy: {$}', 'spec.trafficPolicy', {
  'tls: {mode: MUTUAL, privateKey: /k}': 'tls.clientCertificate',
  'tls: {mode: MUTUAL, credentialName: a, insecureSkipVerify: true}': '',
  'connectionPool: {tcp: {idleTimeout: 0s}}': '',
  'outlierDetection: {maxEjectionPercent: 101}': 'outlierDetection.maxEjectionPercent',
  'loadBalancer: {consistentHash: {maglev: {tableSize: 9}}}': 'loadBalancer.consistentHash.maglev.tableSize',
  'loadBalancer: {localityLbSetting: {failover: [{from: a, to: b}]}}': '?loadBalancer.localityLbSetting.failover',
  'loadBalancer: {localityLbSetting: {distribute: [{from: a, to: {a/b: 50, "a/*": 50}}]}}': '',
  'loadBalancer: {localityLbSetting: {distribute: [{from: a, to: {a: 90}}]}}':
    'loadBalancer.localityLbSetting.distribute[0].to',
});

cases('Gateway', 'servers: [{$}]', 'spec.servers[0]', {
  'hosts: [localhost], port: {number: 80, name: a, protocol: HTTP}': 'hosts[0]',
  'hosts: ["./*"], port: {number: 80, name: a, protocol: HTTP}, tls: {httpsRedirect: true}': '',
  'hosts: ["*"], port: {number: 80, name: a, protocol: HTTP}, tls: {mode: SIMPLE, credentialName: a}': 'tls',
  'hosts: ["*"], port: {number: 443, name: a, protocol: HTTPS}': 'tls',
  'hosts: ["*"], port: {number: 443, name: a, protocol: HTTPS}, tls: {credentialName: a}': '?tls.credentialName',
  'hosts: ["*"], port: {number: 0, name: a, protocol: TCP}, bind: "unix://@a"': '',
});

cases('Sidecar', '$', 'spec', {
  'workloadSelector: {labels: {a: b}}': '.',
  'egress: [{hosts: [web.shop]}]': 'egress[0].hosts[0]',
  'egress: [{hosts: ["./*", "shop/*"]}]': '?egress[0].hosts[1]',
  'egress: [{hosts: ["./*"]}, {port: {number: 80}, hosts: ["./*"]}]': 'egress[0]',
  'ingress: [{port: {number: 80}, defaultEndpoint: "localhost:80"}]': 'ingress[0].defaultEndpoint',
});

cases('ServiceEntry', '$', 'spec', {
  'hosts: ["*.a.com"], resolution: DNS': 'hosts[0]',
  'hosts: [a.com], resolution: STATIC, endpoints: [{address: b.com}]': 'endpoints[0].address',
  'hosts: [a.com], resolution: DNS, endpoints: [{address: b.com, ports: {x: 1}}]': 'endpoints[0].ports.x',
  'hosts: [a.com, b.com], resolution: DNS, ports: [{number: 1, name: a, protocol: TCP}]': 'ports[0]',
  'hosts: [a.com], exportTo: ["~"]': '',
});

cases('EnvoyFilter', 'configPatches: [{$}]', 'spec.configPatches[0]', {
  'applyTo: CLUSTER, patch: {operation: MERGE}': 'patch.value',
  'applyTo: CLUSTER, match: {listener: {}}, patch: {operation: REMOVE}': 'match.listener',
  'applyTo: CLUSTER, patch: {operation: MERGE, value: {connect_timeout: 5}}': 'patch.value.connect_timeout',
  'applyTo: CLUSTER, patch: {operation: MERGE, value: {conect_timeout: 5s}}': '?patch.value.conect_timeout',
  'applyTo: HTTP_FILTER, patch: {operation: ADD, value: {name: a}}': '?patch.value',
  'applyTo: NETWORK_FILTER, match: {listener: {filterChain: {filter: {name: envoy.tcp_proxy}}}}, patch: {operation: REMOVE}':
    '?match.listener.filterChain.filter.name',
  'match: {context: WAYPOINT, waypoint: {}}': '',
});

cases('AuthorizationPolicy', '$', 'spec', {
  'action: DENY': 'rules',
  'action: DENY, rules: [{from: [{source: {requestPrincipals: [a]}}]}]': '?rules[0]',
  'rules: [{from: [{source: {notIpBlocks: [10.0.0.0/33]}}]}]': 'rules[0].from[0].source.notIpBlocks[0]',
  'rules: [{to: [{operation: {paths: ["/{**}/{*}"]}}]}]': 'rules[0].to[0].operation.paths[0]',
  'rules: [{when: [{key: request.headers, values: [a]}]}]': 'rules[0].when[0].key',
  'action: CUSTOM, provider: {name: a}, rules: [{from: [{source: {namespaces: [a]}}]}]':
    'rules[0].from[0].source.namespaces',
});

cases('RequestAuthentication', 'jwtRules: [{$}]', 'spec.jwtRules[0]', {
  'issuer: a, jwks: x': 'jwks',
  'issuer: a, jwksUri: "ftp://a"': 'jwksUri',
  'issuer: a, jwksUri: "https://a/keys"': '',
});

cases('PeerAuthentication', '$', 'spec', { 'portLevelMtls: {80: {mode: STRICT}}': '.', 'selector: {}': '?selector' });
cases('Telemetry', '$', 'spec', {
  'accessLogging: [{filter: {expression: "a >"}}]': 'accessLogging[0].filter.expression',
});
cases('WorkloadEntry', '$', 'spec', { 'address: a_b': 'address', 'network: other': '?.' });
