// The gateway's Service, with what ALB's annotations said about the load balancer.
import { groupBy, present, unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { SERVICE_SETTINGS } from '../../lower/ingress/alb/load-balancer.ts';
import { LISTENERS } from '../../lower/ingress/alb/settings.ts';
import { Annotations } from '../../lower/ingress/annotations.ts';
import { servedAs } from '../../lower/ingress/classes.ts';
import { INTERNAL_MARK } from '../../lower/ingress/gateways.ts';
import { objects } from '../../mesh/objects.ts';
import { idOf, type ResourceOf } from '../../resources/kinds.ts';
import type { ServicePort } from '../../resources/kubernetes.ts';

function withPorts(known: readonly ServicePort[], wanted: readonly number[]): ServicePort[] {
  const ports = [...known];
  for (const port of unique(wanted).filter((each) => !known.some((other) => other.port === each))) {
    let targetPort = port < 1024 ? port + 8000 : port;
    while (ports.some((other) => other.targetPort === targetPort)) targetPort++;
    ports.push({ name: `port-${port}`, port, targetPort, protocol: 'TCP' });
  }
  return ports;
}

/** One for each gateway that takes over from an ALB. Disagreements go into `notes`. */
export function gatewayServices(db: Database, notes: string[]): ResourceOf<'Service'>[] {
  const members = objects('Ingress')
    .all(db)
    .flatMap((ingress) => {
      const served = servedAs(db, ingress);
      return served ? [{ ...served, id: idOf(ingress), annotations: new Annotations('alb', served.layers) }] : [];
    });
  return [...groupBy(members, ({ gateway }) => `${gateway.namespace}/${gateway.service}`)].flatMap(([where, all]) => {
    const own = all.filter(({ dialect }) => dialect === 'alb');
    if (!own.length) return [];
    const valuesOf = (name: string): string[] =>
      unique(present(own.map(({ annotations }) => annotations.get(name)?.value)));
    const settings: Record<string, string> = {};
    for (const [name, key] of Object.entries(SERVICE_SETTINGS)) {
      const [first, ...others] = name === 'scheme' ? [] : valuesOf(name);
      if (first) settings[key] = first;
      if (others.length)
        notes.push(
          `The Ingresses on ${where} disagree about ${name}. It has "${first}"; give the others a gateway of their own.`,
        );
    }
    const groups = groupBy(own, ({ annotations, id }) => annotations.get('group.name')?.value ?? id).values();
    const isPublic = (group: typeof own): boolean =>
      group.some(({ annotations }) => annotations.get('scheme')?.value === 'internet-facing');
    const [internal] = [...groups].find((group) => !isPublic(group)) ?? [];
    if (internal && (isPublic(own) || own.length < all.length)) {
      notes.push(
        `${where} is written as internal, as ${internal.id} is, so the other Ingresses on it are not public either. Run a second gateway, and name it as internalGateway in the class's parameters.`,
      );
    }

    const { namespace, service: name, selector } = all[0].gateway;
    const known = objects('Service').named(db, namespace, name);
    const listeners = valuesOf('listen-ports').flatMap((text) => LISTENERS.parse(text) ?? []);
    const annotations = {
      ...known?.metadata.annotations,
      'service.beta.kubernetes.io/aws-load-balancer-type': 'external',
      [SERVICE_SETTINGS.scheme]: internal ? 'internal' : 'internet-facing',
      ...settings,
    };
    const labels = internal ? { ...known?.metadata.labels, [INTERNAL_MARK]: 'true' } : known?.metadata.labels;
    const ports = withPorts(known?.spec.ports ?? [], [80, 443, ...listeners.map(({ port }) => port)]);
    // Source ranges are checked against the client's address, which a second hop between nodes would hide.
    const spec = {
      type: 'LoadBalancer',
      externalTrafficPolicy: 'Local',
      selector: known?.spec.selector ?? selector,
      ports,
    } as const;
    return [{ apiVersion: 'v1', kind: 'Service', metadata: { name, namespace, labels, annotations }, spec }];
  });
}
