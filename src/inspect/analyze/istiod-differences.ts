// Where istiod does something else with an Ingress than the specification, or its annotations, ask for.
import type { Database } from '../../base/database.ts';
import type { FieldPath } from '../../base/diagnostic.ts';
import { Annotations } from '../../lower/ingress/annotations.ts';
import { candidatesAt } from '../../lower/ingress/candidates.ts';
import { classify } from '../../lower/ingress/catalog.ts';
import { annotationLayer, isServedByIstiod } from '../../lower/ingress/classes.ts';
import { gatewayName } from '../../lower/ingress/istiod.ts';
import {
  ANY_HOST,
  allPathsOf,
  backendAt,
  type Ingress,
  isWildcardHost,
  ruleHostsOf,
} from '../../lower/ingress/paths.ts';
import { ingressesAt } from '../../lower/ingress/tables.ts';
import { objects, targetOf } from '../../mesh/objects.ts';
import { idOf } from '../../resources/kinds.ts';
import type { ServedIngress } from './ingresses.ts';

export interface Difference {
  readonly path: FieldPath;
  readonly message: string;
  readonly help: string;
}

const MIGRATE = '`glassmesh migrate` writes Istio objects that do what is meant';

function* annotationDifferences(ingress: Ingress, isHonoured: boolean): Generator<Difference> {
  for (const controller of ['nginx', 'alb'] as const) {
    const asking = new Annotations(controller, [annotationLayer(ingress)]).all().filter((each) => {
      const { verdict } = classify(controller, each);
      return isHonoured ? verdict === 'works' : verdict !== 'no-meaning';
    });
    const [first] = asking;
    if (!first) continue;
    const keys = asking.map(({ key }) => key).join(', ');
    const message = `istiod ignores these annotations${isHonoured ? ', which glassmesh honours' : ', and serves the paths without them'}: ${keys}`;
    yield { path: first.path, message, help: `for Istio, ${MIGRATE}` };
  }
}

function* tlsDifferences(db: Database, { ingress, plan }: ServedIngress): Generator<Difference> {
  const { id, namespace, gateway } = plan.settings;
  const peers = (host: string): Ingress[] => ingressesAt(db, host).filter((each) => isServedByIstiod(db, each));
  const namesTls = ({ spec }: Ingress, host: string): boolean =>
    !!spec.tls?.some(({ hosts, secretName }) => secretName && hosts?.includes(host));
  for (const [at, { hosts = [], secretName }] of (ingress.spec.tls ?? []).entries()) {
    const path = ['spec', 'tls', at];
    if (!secretName) {
      yield { path, message: 'istiod serves no TLS for an entry without a secretName', help: 'name a Secret' };
      continue;
    }
    if (
      objects('Secret').named(db, namespace, secretName) &&
      !objects('Secret').named(db, gateway.namespace, secretName)
    ) {
      const message = `the Secret ${namespace}/${secretName} is where the specification wants it, but istiod looks only in ${gateway.namespace}, so its handshakes fail`;
      yield { path: [...path, 'secretName'], message, help: `for Istio, copy it to ${gateway.namespace}` };
    }
    for (const host of hosts) {
      // istiod goes by the names of the Gateways that it makes, whatever their Ingresses' ages.
      const rival = peers(host).find((each) => namesTls(each, host) && gatewayName(each) < gatewayName(ingress));
      if (rival && hosts.length > 1) {
        const message = `${idOf(rival)} has TLS for ${host} too, so istiod drops this whole entry, with its other hosts`;
        yield { path, message, help: `name ${host} in only one of the two` };
      }
      const first = peers(host).find((each) => ruleHostsOf(each).includes(host));
      if (first && idOf(first) !== id && !rival) {
        const message = `istiod takes the TLS for ${host} from here, but ties its paths to the TLS of its oldest Ingress, ${idOf(first)}: HTTPS gets 404`;
        yield { path, message, help: `name ${host} in the spec.tls of ${idOf(first)} alone` };
      } else if (
        first === ingress &&
        peers(ANY_HOST).find((each) => ruleHostsOf(each).includes(ANY_HOST)) === ingress
      ) {
        const message = `over HTTPS, istiod tries the rules without a host before those of ${host}, which should win`;
        yield { path, message, help: 'move the rules without a host to an Ingress of their own' };
      }
    }
  }
}

function* ruleDifferences(db: Database, { ingress, plan }: ServedIngress): Generator<Difference> {
  const { id, gateway } = plan.settings;
  for (const [at, { host = ANY_HOST }] of (ingress.spec.rules ?? []).entries()) {
    if (!isWildcardHost(host) || plan.settings.dialect === 'alb') continue;
    const message = `by the specification ${host} covers one label, but istiod also sends it ${host.replace('*', 'a.b')}`;
    yield { path: ['spec', 'rules', at, 'host'], message, help: `for Istio, list the hosts; or ${MIGRATE}` };
  }
  for (const placed of allPathsOf(ingress)) {
    const { host, path, backend, at } = placed;
    if (!path) {
      const message =
        'by the specification, requests that match no path go to the default backend; istiod ignores it, and answers 404';
      yield { path: at, message, help: 'for Istio, add a path / with pathType: Prefix and that backend' };
    } else if (backend.resource && !targetOf(db).ingressSpecification) {
      yield {
        path: backendAt(placed),
        message: `istiod leaves out a path whose backend is a resource, here ${backend.resource.kind}/${backend.resource.name}`,
        help: 'use a Service',
      };
    } else if (path.pathType === 'Exact') {
      const rival = candidatesAt(db, host, gateway).find(
        ({ match }) => match.type === 'elements' && match.text === `${path.path}/`,
      );
      if (!rival) continue;
      const message = `by the specification this Exact path wins over the Prefix ${rival.match.text}${rival.owner.id === id ? '' : ` of ${rival.owner.id}`}; istiod counts the final slash, and never reaches it`;
      yield { path: [...at, 'path'], message, help: 'remove the final slash from that prefix' };
    }
  }
}

export function* istiodDifferences(db: Database, served: ServedIngress): Generator<Difference> {
  const { ingress, plan } = served;
  const isHonoured = targetOf(db).ingressSpecification;
  if (!isServedByIstiod(db, ingress)) {
    const message = 'glassmesh serves this Ingress by its class, and istiod would not';
    yield { path: ['spec', 'ingressClassName'], message, help: `for Istio, ${MIGRATE}` };
    return;
  }
  const { dialect } = plan.settings;
  const loose = allPathsOf(ingress).find(({ path }) => path?.pathType === 'ImplementationSpecific' && path.path);
  if (dialect && loose) {
    const message = `glassmesh reads ImplementationSpecific paths as ${dialect === 'alb' ? 'ALB' : 'ingress-nginx'} does; istiod matches them exactly, as literal text, unless they end in /* or .*`;
    yield { path: [...loose.at, 'pathType'], message, help: `use pathType: Prefix or Exact; or ${MIGRATE}` };
  }
  yield* annotationDifferences(ingress, isHonoured);
  yield* ruleDifferences(db, served);
  yield* tlsDifferences(db, served);
}
