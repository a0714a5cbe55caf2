import type { Database } from '../../../base/database.ts';
import type { FieldPath, ObjectId } from '../../../base/diagnostic.ts';
import { objects } from '../../../mesh/objects.ts';
import { servicesWithHost } from '../../../mesh/services.ts';
import { meshSettings, SETTINGS_ID } from '../../../mesh/settings.ts';
import { idOf } from '../../../resources/kinds.ts';
import { quote } from '../../../resources/report.ts';
import { collectorOf, defaultProviders, providerNamed } from '../../../view/telemetry/providers.ts';
import type { Rule } from '../rule.ts';
import { didYouMean, listOf } from '../words.ts';

const KINDS = {
  metrics: ['prometheus'],
  tracing: ['zipkin', 'opentelemetry', 'datadog', 'skywalking'],
  accessLogging: ['envoyFileAccessLog', 'envoyOtelAls', 'envoyHttpAls', 'envoyTcpAls'],
} as const;

type Section = keyof typeof KINDS;

function* uses(db: Database): Iterable<[object: ObjectId, path: FieldPath, section: Section, name: string]> {
  for (const section of Object.keys(KINDS) as Section[]) {
    for (const [at, name] of (defaultProviders(db)[section] ?? []).entries()) {
      yield [SETTINGS_ID, ['data', 'mesh', 'defaultProviders', section, at], section, name];
    }
    for (const telemetry of objects('Telemetry').all(db)) {
      for (const [entry, { providers = [] }] of (telemetry.spec[section] ?? []).entries()) {
        for (const [at, { name = '' }] of providers.entries()) {
          yield [idOf(telemetry), ['spec', section, entry, 'providers', at, 'name'], section, name];
        }
      }
    }
  }
}

function flawOf(db: Database, section: Section, name: string): [cause: string, help: string] | undefined {
  const provider = providerNamed(db, name);
  if (!provider) {
    const defined = (meshSettings(db).extensionProviders ?? []).flatMap((each) => each.name ?? []);
    const help =
      'define it under extensionProviders in the ConfigMap istio-system/istio, and give the input that ConfigMap';
    return ['is not defined', didYouMean(name, defined) + help];
  }
  const kind = KINDS[section].find((each) => provider[each]);
  if (!kind) return [`does no ${section}`, `name a provider of one of the kinds ${listOf(KINDS[section])}`];
  if (kind === 'prometheus' || kind === 'envoyFileAccessLog') return undefined;
  const target = provider[kind] ?? {};
  const collector = collectorOf(db, target);
  if (!collector) {
    const help =
      'give its full host, as NAMESPACE/HOST if several namespaces have it, and add its Service or ServiceEntry';
    return [`names the service ${quote(target.service ?? '')}, which is not one service of the mesh`, help];
  }
  const ports = servicesWithHost(db, collector.host).flatMap((service) => service.ports.map(({ port }) => port));
  if (ports.includes(collector.port)) return undefined;
  return [
    `names port ${collector.port}, which ${collector.host} does not have`,
    `use one of its ports: ${ports.join(', ')}`,
  ];
}

export const telemetryGoesNowhere: Rule = {
  code: 'telemetry-goes-nowhere',
  severity: 'warning',
  explanation: `A Telemetry or the mesh's defaultProviders names a provider that is not defined, is of the wrong kind, or sends
    to a service or port that the mesh does not have. Istio says nothing, and no metrics, spans or logs arrive.`,
  *check({ db }) {
    for (const [object, path, section, name] of uses(db)) {
      const [cause, help] = flawOf(db, section, name) ?? [];
      if (help)
        yield {
          object,
          path,
          help,
          message: `${object} uses the provider ${quote(name)} for ${section}, which ${cause}`,
        };
    }
  },
};
