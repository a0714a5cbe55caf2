import { byIdentity } from '../../base/cached.ts';
import { present, unique } from '../../base/collections.ts';
import { objects } from '../../resources/objects.ts';
import { conditionHostsOf } from './alb/conditions.ts';
import { Annotations } from './annotations.ts';
import { annotationLayer } from './classes.ts';
import { otherNamesOf } from './nginx/other-names.ts';
import { ANY_HOST, defaultPathOf, type Ingress, ruleHostsOf } from './paths.ts';

/** Every host in which an Ingress may have a part, whatever its class turns out to be. */
export const hostsOf = byIdentity((ingress: Ingress): string[] => {
  const layers = [annotationLayer(ingress)];
  return unique(
    present([
      ...ruleHostsOf(ingress),
      ...(ingress.spec.tls ?? []).flatMap(({ hosts }) => (hosts?.length ? hosts : [ANY_HOST])),
      defaultPathOf(ingress)?.host,
      ...otherNamesOf(ingress, new Annotations('nginx', layers)).map(({ host }) => host),
      ...conditionHostsOf(new Annotations('alb', layers)),
    ]),
  );
});

/** Oldest first. */
export const ingressesAt = objects('Ingress').index(hostsOf);
