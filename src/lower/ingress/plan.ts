// One Ingress, read: its settings, its paths and what is wrong with it. Hosts are put together from these.
import { groupBy, present, uniqueBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { field, type Source } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import { idOf } from '../../resources/kinds.ts';
import { objects } from '../../resources/objects.ts';
import { type AlbSettings, readAlb } from './alb/settings.ts';
import { Annotations, type Problem } from './annotations.ts';
import { reviewAnnotations } from './catalog.ts';
import { type Certificate, certificatesOf } from './certificates.ts';
import { annotationLayer, servedAs } from './classes.ts';
import { type Entry, entryOf } from './entry.ts';
import type { IngressGateway } from './gateways.ts';
import { type OtherName, otherNamesOf } from './nginx/other-names.ts';
import { countsOnCanary, type NginxSettings, readNginx } from './nginx/settings.ts';
import { defaultPathOf, pathsOf, ruleHostsOf } from './paths.ts';
import type { ForeignController } from './settings.ts';
import { ingressesAt } from './tables.ts';

/** What holds for all of an Ingress's hosts. */
export interface Settings {
  readonly id: ObjectId;
  readonly name: string;
  readonly namespace: string;
  readonly source: Source;
  readonly gateway: IngressGateway;
  readonly dialect?: ForeignController;
  readonly nginx: NginxSettings;
  readonly alb?: AlbSettings;
  /** Set if a guard cannot be applied. */
  readonly refusal?: { readonly source: Source };
  readonly fallback?: Entry;
  readonly hasRules: boolean;
}

export interface Plan {
  readonly settings: Settings;
  readonly entries: ReadonlyMap<string, readonly Entry[]>;
  readonly ruleHosts: ReadonlySet<string>;
  readonly certificates: ReadonlyMap<string, Certificate>;
  readonly otherNames: readonly OtherName[];
  readonly problems: readonly Problem[];
}

/** An Ingress's part in one host. */
export interface Member extends Settings {
  readonly entries: readonly Entry[];
  /** A rule names the host, with or without paths. */
  readonly namesHost: boolean;
  readonly certificate?: Certificate;
  readonly otherName?: OtherName;
  /** Another of its hosts differs from this one only in having `-` for `.`. */
  readonly hasTwin: boolean;
}

export const planOf = query('ingress plan', (db, id: ObjectId): Plan | undefined => {
  const ingress = objects('Ingress').get(db, id);
  const served = ingress && servedAs(db, ingress);
  if (!served) return undefined;
  const { metadata } = ingress;
  const { gateway, dialect, layers } = served;
  const [ofNginx, ofAlb] = [new Annotations('nginx', layers), new Annotations('alb', layers)];
  const nginx = readNginx(db, ofNginx, metadata.namespace, dialect === 'nginx');
  if (!nginx.canary) reviewAnnotations('nginx', ofNginx);
  for (const { name } of nginx.canary ? ofNginx.all() : []) {
    if (!countsOnCanary(name))
      ofNginx.warn(name, 'has no effect on a canary, which has that of its main Ingress', 'set it there');
  }
  reviewAnnotations('alb', ofAlb);
  const alb = dialect === 'alb' || ofAlb.all().length ? readAlb(db, ofAlb, ingress, gateway) : undefined;
  const own = new Annotations('nginx', [annotationLayer(ingress)]);
  const otherNames = otherNamesOf(ingress, own);

  const problems = [...ofNginx.problems, ...ofAlb.problems, ...own.problems];
  if (ingress.isStandIn) {
    const message = 'the Ingress has no valid version, and its annotations may guard access';
    problems.push({ object: id, path: ['metadata', 'name'], message, help: 'mend the Ingress', refuses: true });
  }
  const guard = problems.find(({ refuses }) => refuses);
  const guardSource = [...ofNginx.all(), ...ofAlb.all()].find(({ path }) => path === guard?.path)?.source;
  const context = { ingress, layers, nginx, isAlb: alb !== undefined, problems };
  const entries = pathsOf(ingress).map((path) => entryOf(db, context, path));
  const fallback = defaultPathOf(ingress);
  const filed = groupBy(
    entries.flatMap((entry) => entry.hosts.map((host) => ({ host, entry }))),
    ({ host }) => host,
  );
  const ruleHosts = new Set(ruleHostsOf(ingress));
  const settings: Settings = {
    id,
    name: metadata.name,
    namespace: metadata.namespace,
    source: field(metadata, 'name'),
    gateway,
    dialect,
    nginx,
    alb,
    refusal: guard || ingress.isStandIn ? { source: guardSource } : undefined,
    fallback: fallback && entryOf(db, context, fallback),
    hasRules: ruleHosts.size > 0,
  };
  const hosts = present([...ruleHosts, ...filed.keys(), ...otherNames.map(({ host }) => host), !ruleHosts.size && '*']);
  return {
    settings,
    entries: new Map([...filed].map(([host, members]) => [host, members.map(({ entry }) => entry)])),
    ruleHosts,
    certificates: certificatesOf(db, ingress, served, hosts, alb),
    otherNames,
    problems: uniqueBy(problems, ({ object, message, path }) => `${object} ${path} ${message}`),
  };
});

const dashedHosts = query('dashed hosts', (db, id: ObjectId) =>
  groupBy(planOf(db, id)?.entries.keys() ?? [], (host) => host.replaceAll('.', '-')),
);

/** Oldest first. An edit elsewhere in an Ingress leaves this as it is. */
export const membersAt = query('ingress members', (db: Database, host: string): readonly Member[] =>
  ingressesAt(db, host).flatMap((ingress): Member[] => {
    const id = idOf(ingress);
    const plan = planOf(db, id);
    if (!plan) return [];
    return [
      {
        ...plan.settings,
        entries: plan.entries.get(host) ?? [],
        namesHost: plan.ruleHosts.has(host),
        certificate: plan.certificates.get(host),
        otherName: plan.otherNames.find((each) => each.host === host),
        hasTwin: plan.entries.size > 1 && (dashedHosts(db, id).get(host.replaceAll('.', '-'))?.length ?? 0) > 1,
      },
    ];
  }),
);
