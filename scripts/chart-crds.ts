// Prints the chart's CRDs, from the schemas that glassmesh itself reads objects by.

import { dump } from 'js-yaml';
import { type Crd, crds } from '../generated/istio-1.29/crds.ts';
import { EARLY_ROUTING_PLURALS, EARLY_VERSION } from '../src/resources/early/routing.ts';
import { PARAMETERS_GROUP } from '../src/resources/ingress.ts';
import { INGRESS_PARAMETERS_SCHEMA } from '../src/resources/ingress-shapes.ts';
import { MIXER_PLURALS } from '../src/resources/mixer/kinds.ts';

/** Istio's, which people type. */
const SHORT_NAMES: Readonly<Record<string, string>> = {
  AuthorizationPolicy: 'ap',
  DestinationRule: 'dr',
  Gateway: 'gw',
  PeerAuthentication: 'pa',
  RequestAuthentication: 'ra',
  ServiceEntry: 'se',
  VirtualService: 'vs',
  WorkloadEntry: 'we',
  WorkloadGroup: 'wg',
};

const COLUMNS = [
  { name: 'Status', type: 'string', jsonPath: '.status.conditions[?(@.type=="Accepted")].reason' },
  { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
];

function definitionOf({ group, kind, plural, versions, schema: text }: Crd): object {
  const isIstio = group !== PARAMETERS_GROUP;
  const shared = {
    served: true,
    schema: { openAPIV3Schema: JSON.parse(text) },
    ...(isIstio && { subresources: { status: {} }, additionalPrinterColumns: COLUMNS }),
  };
  const shortName = SHORT_NAMES[kind];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    // To delete a CRD is to delete all its objects.
    metadata: { name: `${plural}.${group}`, annotations: { 'helm.sh/resource-policy': 'keep' } },
    spec: {
      group,
      scope: kind.startsWith('Cluster') ? 'Cluster' : 'Namespaced',
      names: { kind, plural, shortNames: shortName && [shortName], categories: isIstio ? ['istio-io'] : undefined },
      versions: versions.map((name, at) => ({ name, storage: at === 0, ...shared })),
    },
  };
}

const own = ['IngressParameters', 'ClusterIngressParameters'].map(
  (kind): Crd => ({
    group: PARAMETERS_GROUP,
    kind,
    plural: kind.toLowerCase(),
    versions: ['v1alpha1'],
    schema: JSON.stringify(INGRESS_PARAMETERS_SCHEMA),
  }),
);

/** As in early Istio, they have no schema, so that fields may be spelt in either way. The webhook checks them. */
const early = Object.entries({ ...EARLY_ROUTING_PLURALS, ...MIXER_PLURALS }).map(([kind, plural]): Crd => {
  const [group = '', ...versions] = EARLY_VERSION.split('/');
  const schema = JSON.stringify({ type: 'object', 'x-kubernetes-preserve-unknown-fields': true });
  return { group, kind, plural, versions: kind === 'DestinationPolicy' ? [...versions, 'v1beta1'] : versions, schema };
});

const documents = [...crds, ...own, ...early].map((crd) =>
  dump(definitionOf(crd), { skipInvalid: true, flowLevel: 4, lineWidth: -1 }),
);
process.stdout.write(
  `# Written by scripts/chart-crds.ts. Do not edit. NOTICE names the sources.\n${documents.join('---\n')}`,
);
