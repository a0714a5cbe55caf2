import { byIdentity } from '../../base/cached.ts';
import { present, unique } from '../../base/collections.ts';
import { hash } from '../../base/hash.ts';
import { idOf } from '../../resources/kinds.ts';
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

/** Hosts and ids are spread over buckets, so that finding the one that changed does not visit them all. */
export const BUCKETS = Array.from({ length: 64 }, (_, at) => `${at}`);

export const bucketOf = (key: string): string => `${(hash(key) >>> 0) % BUCKETS.length}`;

/** Those whose id, or one of whose hosts, is in a bucket. */
export const ingressesIn = objects('Ingress').index((ingress) =>
  unique([idOf(ingress), ...hostsOf(ingress)].map(bucketOf)),
);
