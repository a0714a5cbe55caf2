// Mixer's denials and fixed lists as AuthorizationPolicies. Today's kinds have no shared quota, and define no metric.
import { groupBy, nonEmpty } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { parseServiceHost } from '../../mesh/host.ts';
import { selects } from '../../mesh/labels.ts';
import type { MixerAction, MixerRule } from '../../mesh/mixer/model.ts';
import { isAboutCaller, replicaOf } from '../../mesh/mixer/peers.ts';
import { mixerRule } from '../../mesh/mixer/rules.ts';
import { objects } from '../../mesh/objects.ts';
import { isHttp } from '../../mesh/protocol.ts';
import { serviceTargetsOf } from '../../mesh/service-targets.ts';
import { rootNamespace } from '../../mesh/settings.ts';
import { objectId } from '../../resources/kinds.ts';
import { type Expression, ExpressionError, splitEntry } from '../../resources/mixer/expression/expression.ts';
import type { ListParams } from '../../resources/mixer/params.ts';
import { denial, listTest } from '../../view/mixer/verdicts.ts';
import type { EarlyReport } from './early-report.ts';
import {
  type Alternatives,
  alternativesOf,
  among,
  both,
  byAccounts,
  exactValue,
  type Term,
  Unsayable,
} from './mixer-conditions.ts';

function refusedBy(db: Database, { phase, handler, instance }: MixerAction): Alternatives {
  if (phase !== 'check')
    throw new Unsayable(phase === 'quota' ? 'keep a quota' : `record a ${instance.template}, nor can a Telemetry`);
  if (handler.adapter === 'denier') {
    const status = denial(handler.params)?.status;
    if (status && status !== 403) throw new Unsayable(`answer ${status}`);
    return status ? [[]] : [];
  }
  if (handler.adapter !== 'listchecker') throw new Unsayable(`ask the adapter ${handler.adapter}`);
  const { providerUrl, entryType = 'STRINGS', overrides = [], blacklist = false }: ListParams = handler.params;
  const value = instance.fields[0]?.expression as Expression;
  if (providerUrl) throw new Unsayable('fetch a list');
  const isListed = listTest(entryType, overrides);
  if (isAboutCaller(value) && entryType !== 'IP_ADDRESSES')
    return byAccounts(db, value, (each) => isListed(String(each ?? '')) === blacklist);
  if (entryType !== (value.type === 'IP_ADDRESS' ? 'IP_ADDRESSES' : 'STRINGS'))
    throw new Unsayable(`use this list of ${entryType}`);
  return among(value, overrides.map(exactValue), !blacklist);
}

interface Place {
  readonly namespace: string;
  readonly labels: Readonly<Record<string, string>>;
}

const isOfPlace = ({ key }: Term): boolean => /^destination\.(labels|namespace|service$)/.test(key);

/** The workloads that some terms are about. None, if they rule each other out. */
function placeOf(db: Database, { namespace: home }: MixerRule, terms: readonly Term[]): Place | undefined {
  const wanted = terms
    .filter(isOfPlace)
    .flatMap(({ key, values: [value = '', more], isNegated }): [string, string][] => {
      if (isNegated || more !== undefined || value.includes('*'))
        throw new Unsayable(`select workloads by ${key} in this way`);
      if (key !== 'destination.service') return [[splitEntry(key)[1] ?? '', value]];
      const { name = '', namespace = '' } = parseServiceHost(value) ?? {};
      const selector = objects('Service').named(db, namespace, name)?.spec.selector;
      if (!selector) throw new Unsayable(`select ${value}, which is no Service of the input with a selector`);
      return [['', namespace], ...Object.entries(selector)];
    });
  if (home !== rootNamespace(db)) wanted.push(['', home]);
  const { '': namespace, ...labels } = Object.fromEntries(wanted);
  if (namespace === rootNamespace(db)) throw new Unsayable('be for the root namespace alone');
  const all: Record<string, string | undefined> = { ...labels, '': namespace };
  return wanted.every(([key, value]) => all[key] === value) ? { namespace: namespace ?? home, labels } : undefined;
}

const KEYS: Readonly<Record<string, string>> = { 'connection.requested_server_name': 'connection.sni' };
const SAME_KEY =
  /^(source\.(ip|namespace|principal)|destination\.(ip|port)|request\.auth\.(principal|presenter)|request\.headers\[.*)$/;

function policyRule(terms: readonly Term[]): object {
  const paths = terms.filter(({ key }) => key === 'request.url_path');
  if (paths.filter(({ isNegated }) => !isNegated).length > 1) throw new Unsayable('test the path twice');
  const listed = (negated: boolean): readonly string[] | undefined =>
    nonEmpty(paths.flatMap(({ values, isNegated }) => (isNegated === negated ? values : [])));
  const when = terms
    .filter((term) => !isOfPlace(term) && !paths.includes(term))
    .map(({ key: name, values, isNegated }) => {
      const key = SAME_KEY.test(name) ? name : KEYS[name];
      if (!key) throw new Unsayable(`read ${name}`);
      return { key, [isNegated ? 'notValues' : 'values']: values };
    });
  return {
    to: paths.length ? [{ operation: { paths: listed(false), notPaths: listed(true) } }] : undefined,
    when: nonEmpty(when),
  };
}

/** A DENY rule about requests closes every port that is not HTTP. */
function requireOnlyHttp(db: Database, { namespace, labels }: Place): void {
  const pods = namespace === rootNamespace(db) ? objects('Pod').all(db) : objects('Pod').inNamespace(db, namespace);
  for (const pod of pods.filter(({ metadata }) => selects(labels, metadata.labels ?? {}))) {
    const { name, ips, workload } = replicaOf(db, pod);
    const other = serviceTargetsOf(db, { ...workload, name, ips }).find(
      ({ port }) => !isHttp(port.protocol) && !/^(AUTO|HTTPS)$/.test(port.protocol),
    );
    if (other) throw new Unsayable(`deny requests without closing the port ${other.targetPort} of ${name}`);
  }
}

function policiesFor(
  db: Database,
  rule: MixerRule,
  notes: string[],
): { metadata: { name: string; namespace: string } }[] {
  if (rule.isUndecidable || !(rule.actions.length || rule.edits.length))
    throw new Unsayable('stand in for what it names and the input lacks');
  if (rule.edits.length) throw new Unsayable('change headers');
  const refused = rule.actions.flatMap((action) => refusedBy(db, action));
  const placed = both(alternativesOf(db, rule.match), refused).flatMap((terms) => {
    const place = placeOf(db, rule, terms);
    if (place && terms.some(({ key }) => key.startsWith('request.'))) requireOnlyHttp(db, place);
    return place ? { place, terms, rule: policyRule(terms) } : [];
  });
  if (placed.some(({ terms }) => terms.some(({ isDerived }) => isDerived)))
    notes.push(
      `${rule.id} knew callers by their labels. Its policy names their service accounts, and will not follow the labels.`,
    );
  return [...groupBy(placed, ({ place }) => JSON.stringify(place)).values()].map((same, at) => {
    const { namespace, labels } = same[0].place;
    const plain = `${rule.id.split('/')[2]}${at ? `-${at + 1}` : ''}`;
    const isTaken = objects('AuthorizationPolicy').named(db, namespace, plain) || namespace !== rule.namespace;
    return {
      apiVersion: 'security.istio.io/v1',
      kind: 'AuthorizationPolicy',
      metadata: { name: isTaken ? `${plain}-from-${rule.namespace}` : plain, namespace },
      spec: {
        selector: Object.keys(labels).length ? { matchLabels: labels } : undefined,
        action: 'DENY',
        rules: same.map((each) => each.rule),
      },
    };
  });
}

/** A rule is rewritten whole, or stays. */
export function mixerSuccessors(
  db: Database,
  notes: string[],
): (EarlyReport & { readonly manifests: readonly object[] })[] {
  return objects('rule')
    .all(db)
    .map((resource) => {
      const rule = mixerRule(db, resource);
      try {
        const manifests = policiesFor(db, rule, notes);
        if (manifests.length)
          notes.push(
            'Delete each rule once its policy is applied. The answer is then "RBAC: access denied", whatever it was.',
          );
        const becomes = manifests.map(({ metadata }) =>
          objectId('AuthorizationPolicy', metadata.namespace, metadata.name),
        );
        return { object: rule.id, becomes, manifests };
      } catch (error) {
        if (!(error instanceof Unsayable || error instanceof ExpressionError)) throw error;
        const why = error instanceof Unsayable ? error.message : 'use a function that can fail';
        notes.push(`Keep ${rule.id} and what it names: an AuthorizationPolicy cannot ${why}.`);
        return { object: rule.id, becomes: [rule.id], manifests: [] };
      }
    });
}
