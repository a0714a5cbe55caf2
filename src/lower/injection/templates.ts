// Finds the pods in a manifest, for injection without a cluster.
import type { FieldPath } from '../../base/diagnostic.ts';
import { type Fields, isObject } from '../../envoy/json.ts';
import { list, record, text } from '../../resources/kubernetes-shapes.ts';
import type { Report } from '../../resources/report.ts';
import { conform, type Shape } from '../../resources/shape.ts';

const TEMPLATE = ['spec', 'template'];

const POD_PATHS: ReadonlyMap<unknown, readonly string[]> = new Map([
  ['Pod', []],
  ['PodTemplate', ['template']],
  ['CronJob', ['spec', 'jobTemplate', ...TEMPLATE]],
  ...[
    'DaemonSet',
    'Deployment',
    'DeploymentConfig',
    'Job',
    'ReplicaSet',
    'ReplicationController',
    'Rollout',
    'StatefulSet',
  ].map((kind) => [kind, TEMPLATE] as const),
]);

export interface FoundPod {
  /** The object that is, or holds, the pod. */
  readonly owner: Fields;
  /** From the document's root to the owner, and from there to the pod. */
  readonly prefix: FieldPath;
  readonly path: FieldPath;
  /** The very value in the document. */
  readonly pod: Fields;
}

export function* podsIn(value: unknown, prefix: FieldPath = []): Generator<FoundPod> {
  if (Array.isArray(value)) for (const [at, item] of value.entries()) yield* podsIn(item, [...prefix, at]);
  if (!isObject(value)) return;
  if (String(value.kind).endsWith('List')) yield* podsIn(value.items, [...prefix, 'items']);
  const path = POD_PATHS.get(value.kind);
  const pod = path?.reduce<unknown>((parent, step) => (isObject(parent) ? parent[step] : undefined), value);
  if (path && isObject(pod)) yield { owner: value, prefix, path, pod };
}

const strings: Shape = { type: 'object', additionalProperties: text };
const some = (properties: Record<string, Shape>, ...required: string[]): Shape => record(properties, '*', ...required);
const named = list(some({ name: text }));
const check = some({ httpGet: some({ path: text, httpHeaders: named }), tcpSocket: some({}), grpc: some({}) });
const container = some(
  {
    name: text,
    image: text,
    args: { type: 'array' },
    env: named,
    ports: named,
    volumeMounts: named,
    readinessProbe: check,
    livenessProbe: check,
    startupProbe: check,
    lifecycle: some({ postStart: check, preStop: check }),
    securityContext: some({ runAsUser: { type: 'integer' } }),
  },
  'name',
);

/** What injection reads. The rest is for the API server to judge. */
const POD = some(
  {
    metadata: some({ labels: strings, annotations: strings }),
    spec: some(
      {
        containers: list(container, { minItems: 1 }),
        initContainers: list(container),
        volumes: named,
        securityContext: some({ sysctls: named }),
      },
      'containers',
    ),
  },
  'spec',
);

/** The pod without its null fields, as an API server would hand it to the webhook. None if the report has failed. */
export function wellFormedPod(pod: Fields, report: Report): Fields | undefined {
  conform(POD, pod, report);
  return report.failed ? undefined : JSON.parse(JSON.stringify(pod, (_key, value) => value ?? undefined));
}
