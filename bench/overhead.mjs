// What a pair of sidecars costs per request, beside two bare Envoys with TLS.   npm run bench:overhead [ROUNDS] [SECONDS]
// A twin of the default pair shows the noise.
import { comparePairs } from './compare-pairs.mjs';
import { barePair, sidecarPair } from './pairs.mjs';

const policy = (apiVersion, kind, spec) => ({ apiVersion, kind, metadata: { name: 'bench' }, spec });
const telemetry = (spec) => policy('telemetry.istio.io/v1', 'Telemetry', spec);
const tracing = (percent) =>
  telemetry({ tracing: [{ providers: [{ name: 'zipkin' }], randomSamplingPercentage: percent }] });
const allowClient = policy('security.istio.io/v1', 'AuthorizationPolicy', {
  rules: [
    {
      from: [{ source: { principals: ['cluster.local/ns/default/sa/client'] } }],
      to: [{ operation: { methods: ['GET'], paths: ['/tea*'] } }],
    },
  ],
});

/** Each pair's name, the pair that it is compared with, and its objects beyond the two workloads. */
const VARIANTS = [
  ['sidecars without metrics', 'bare Envoys with TLS', [telemetry({ metrics: [{ overrides: [{ disabled: true }] }] })]],
  ['default sidecars', 'sidecars without metrics', []],
  ['default sidecars, twin', 'default sidecars', []],
  ['with authorization', 'default sidecars', [allowClient]],
  ['with tracing at 1%', 'default sidecars', [tracing(1)]],
  ['with tracing at 100%', 'default sidecars', [tracing(100)]],
];

await comparePairs(async function* (ports) {
  yield ['bare Envoys with TLS', undefined, await barePair(ports)];
  for (const [name, base, objects] of VARIANTS) yield [name, base, await sidecarPair(objects, ports)];
});
