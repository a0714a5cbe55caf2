import { describe, expect, it } from 'vitest';
import { alb, ingress, ingressClass, nginx, prefix, rule } from '../../../test/support/ingress.ts';
import { type Manifest, service, toYaml } from '../../../test/support/manifests.ts';
import { Compiler, type CompilerOptions } from '../../compile/compiler.ts';
import { objects } from '../../resources/objects.ts';
import { readText } from '../../sources/texts.ts';
import { OWN_CONTROLLER, servingOf } from './classes.ts';
import { ingressProblems } from './problems.ts';

function load(manifest: Manifest, { target = 'glassmesh', cluster }: Partial<CompilerOptions> = {}) {
  const inputs = readText(toYaml(manifest), { target });
  expect(inputs.diagnostics().filter(({ severity }) => severity === 'error')).toEqual([]);
  const compiler = new Compiler({ target, cluster });
  compiler.apply(inputs.changes);
  return compiler.db;
}

/** The gateway's Service, or why there is none. */
function served(manifest: Manifest, options?: Partial<CompilerOptions>) {
  const serving = servingOf(load(manifest, options), 'Ingress/default/a');
  return serving && 'gateway' in serving ? serving.gateway.service : serving?.why;
}

const STANDARD = 'istio-ingressgateway';
const of = (ingressClassName?: string, annotations?: object) =>
  ingress('a', { ingressClassName, rules: [rule('a.test', prefix('/'))] }, { annotations });
const asDefault = (name: string, controller: string, creationTimestamp: string) =>
  ingressClass(
    name,
    controller,
    {},
    { creationTimestamp, annotations: { 'ingressclass.kubernetes.io/is-default-class': 'true' } },
  );
const ON_CLUSTER = { cluster: { takeOver: [] } };

it.each([OWN_CONTROLLER, 'istio.io/ingress-controller'])(
  'serves %s everywhere, by name or by annotation',
  (controller) => {
    for (const manifest of [of('c'), of(undefined, { 'kubernetes.io/ingress.class': 'c' })]) {
      expect(served([ingressClass('c', controller), manifest], ON_CLUSTER)).toBe(STANDARD);
    }
  },
);

it("serves ingress-nginx's on a cluster only when asked", () => {
  for (const manifest of [[ingressClass('c', 'k8s.io/ingress-nginx'), of('c')], nginx('a', {})]) {
    expect(served(manifest)).toBe(STANDARD);
    expect(served(manifest, ON_CLUSTER)).toContain('may still be running');
    expect(served(manifest, { cluster: { takeOver: ['alb'] } })).toContain('may still be running');
    expect(served(manifest, { cluster: { takeOver: ['nginx'] } })).toBe(STANDARD);
  }
});

it('takes annotations for a class in files, but not on a cluster', () => {
  const annotated = of(undefined, { 'nginx.ingress.kubernetes.io/app-root': '/x' });
  expect(served(annotated)).toBe(STANDARD);
  expect(served(annotated, { cluster: { takeOver: ['nginx'] } })).toContain('it has no class');
});

it('says why it does not serve one', () => {
  expect(served(of())).toContain('it has no class');
  expect(served(of('c'))).toContain('no IngressClass "c"');
  expect(served([ingressClass('c', 'example.com/other'), of('c')])).toContain('example.com/other');
});

it('takes the newest default class, and warns of the other', () => {
  const classes = (ours: string) => [
    asDefault('ours', OWN_CONTROLLER, ours),
    asDefault('theirs', 'example.com/other', '2022-01-01T00:00:00Z'),
  ];
  expect(served([classes('2023-01-01T00:00:00Z'), of()])).toBe(STANDARD);
  expect(served([classes('2021-01-01T00:00:00Z'), of()])).toContain('example.com/other');
  expect(ingressProblems(load(classes('2023-01-01T00:00:00Z')))).toMatchObject([
    { severity: 'warning', object: 'IngressClass/theirs' },
  ]);
});

it('follows a default class that came after the Ingress, as istiod does not', () => {
  const manifest = [of(), asDefault('c', 'istio.io/ingress-controller', '2022-01-01T00:00:00Z')];
  expect(served(manifest)).toBe(STANDARD);
  expect(served(manifest, { target: 'istio' })).toContain('when it was created');
  expect(served(manifest.toReversed(), { target: 'istio' })).toBe(STANDARD);
});

describe('parameters', () => {
  const withParameters = (kind: string, spec: object, namespace?: string, name = 'c', controller = OWN_CONTROLLER) => {
    const apiVersion = kind === 'IngressClassParams' ? 'elbv2.k8s.aws/v1beta1' : 'glassmesh.io/v1alpha1';
    const parameters = {
      apiGroup: apiVersion.split('/')[0],
      kind,
      name: 'p',
      namespace,
      scope: namespace ? 'Namespace' : 'Cluster',
    };
    return [
      ingressClass(name, controller, { parameters }),
      { apiVersion, kind, metadata: { name: 'p', namespace }, spec },
    ];
  };
  const edge = service('edge', { http: 80 }, { namespace: 'infra', labels: { 'glassmesh/internal': 'true' } });
  const gateway = { service: 'edge', namespace: 'infra' };

  it.each([
    ['IngressParameters', 'infra'],
    ['ClusterIngressParameters', undefined],
  ])('%s picks the gateway and the defaults', (kind, namespace) => {
    const spec = {
      gateway,
      defaultCertificate: 'any',
      annotations: { 'nginx.ingress.kubernetes.io/upstream-vhost': 'inner.test' },
    };
    const db = load([edge, withParameters(kind, spec, namespace), of('c')]);
    expect(objects('Gateway').all(db)).toMatchObject([
      { spec: { selector: { app: 'edge' }, servers: [{ port: { number: 80 } }, { tls: { credentialName: 'any' } }] } },
    ]);
    expect(objects('VirtualService').all(db)[0]?.spec.http).toMatchObject([
      { headers: { request: { set: { host: 'inner.test' } } } },
    ]);
  });

  it('serves nothing while they, or their gateway, are missing', () => {
    const [ownClass, parameters] = withParameters('ClusterIngressParameters', { gateway });
    expect(served([ownClass, of('c')])).toContain('do not exist');
    expect(served([ownClass, parameters, of('c')])).toContain('infra/edge');
  });

  it('keeps an internal Ingress off a public gateway on a cluster', () => {
    const cluster = { takeOver: ['alb'] } as const;
    const classed = [
      edge,
      withParameters('ClusterIngressParameters', { internalGateway: gateway }, undefined, 'alb', 'ingress.k8s.aws/alb'),
    ];
    expect(served(alb('a', {}))).toBe(STANDARD);
    expect(served(alb('a', {}), { cluster })).toContain('not marked internal');
    expect(served([classed, alb('a', {})], { cluster })).toBe('edge');
    expect(served([classed, alb('a', { scheme: 'internet-facing' })], { cluster })).toBe(STANDARD);
  });

  it("lets AWS's override the Ingress", () => {
    const classed = (spec: object) =>
      withParameters('IngressClassParams', spec, undefined, 'alb', 'ingress.k8s.aws/alb');
    const open = alb('a', { scheme: 'internet-facing' });
    expect(served([classed({ scheme: 'internal' }), open], { cluster: { takeOver: ['alb'] } })).toContain(
      'not marked internal',
    );
    expect(served([classed({ namespaceSelector: { matchLabels: { team: 'x' } } }), open])).toContain(
      'namespaceSelector',
    );
    expect(
      JSON.stringify(objects('VirtualService').all(load([classed({ inboundCIDRs: ['10.1.0.0/16'] }), open]))),
    ).toContain('10.1.0.0');
  });
});
