import type { Route, RouteConfiguration } from '../../envoy/types.ts';
import { actionOf } from '../describe/routes.ts';
import { matchSummary } from '../diff/item-names.ts';
import { percent, shareOf } from '../trace/way.ts';
import type { PicturedHost, Share } from './parts.ts';
import { itemsOf, partOf, type Spot } from './spot.ts';

/** A route's action, or a TCP proxy. */
interface Forwarding {
  readonly cluster?: string;
  readonly weightedClusters?: { readonly clusters?: readonly { readonly name?: string; readonly weight?: number }[] };
}

export function sharesOf({ cluster, weightedClusters: { clusters = [] } = {} }: Forwarding = {}): Share[] {
  if (cluster) return [{ cluster, percent: 100 }];
  const total = clusters.reduce((sum, { weight = 0 }) => sum + weight, 0) || 1;
  return clusters.map(({ name = '', weight = 0 }) => ({ cluster: name, percent: percent(weight / total) }));
}

const mirrorsOf = ({ route }: Route): Share[] =>
  (route?.requestMirrorPolicies ?? []).map(({ cluster = '', runtimeFraction }) => ({
    cluster,
    percent: runtimeFraction ? percent(shareOf(runtimeFraction.defaultValue)) : 100,
    isMirror: true,
  }));

export function pictureHosts({ virtualHosts }: RouteConfiguration, table: Spot): PicturedHost[] {
  return itemsOf(table, 'virtualHosts', virtualHosts).map(([host, spot]) => ({
    ...partOf(host.name ?? '', { ...host, routes: undefined }, spot),
    routes: itemsOf(spot, 'routes', host.routes).map(([route, own]) => ({
      ...partOf(route.name ?? '', route, own),
      match: matchSummary(route),
      action: actionOf(route),
      to: [...sharesOf(route.route), ...mirrorsOf(route)],
    })),
  }));
}
