// Which Ingresses are served, on which gateway, and by whose conventions.

import { present } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { FieldPath, ObjectId } from '../../base/diagnostic.ts';
import { query } from '../../base/query.ts';
import { CLASS_ANNOTATION, PARAMETERS_GROUP } from '../../resources/ingress.ts';
import { idOf, type ResourceOf } from '../../resources/kinds.ts';
import { objects } from '../../resources/objects.ts';
import { quote } from '../../resources/report.ts';
import { isMarkedDefault, newestFirst } from './admission.ts';
import { Annotations, type Layer } from './annotations.ts';
import { defaultGateway, gatewayAt, INTERNAL_MARK, type IngressGateway, isInternal } from './gateways.ts';
import { parametersOf } from './parameters.ts';
import type { Ingress } from './paths.ts';
import { clusterOptions, type ForeignController, ingressSettings } from './settings.ts';

type IngressClass = ResourceOf<'IngressClass'>;

export const OWN_CONTROLLER = `${PARAMETERS_GROUP}/ingress-controller`;
const ISTIO_CONTROLLER = 'istio.io/ingress-controller';
const FOREIGN = new Map<string, ForeignController>([
  ['k8s.io/ingress-nginx', 'nginx'],
  ['ingress.k8s.aws/alb', 'alb'],
  ['eks.amazonaws.com/alb', 'alb'],
]);
export const isServedController = (name: string): boolean =>
  name === OWN_CONTROLLER || name === ISTIO_CONTROLLER || FOREIGN.has(name);
export interface Served {
  readonly gateway: IngressGateway;
  /** Whose conventions apply where the specification is silent. Istio's, if absent. */
  readonly dialect?: ForeignController;
  /** The Ingress's annotations, between those that its class imposes and those that it has as defaults. */
  readonly layers: readonly Layer[];
  readonly defaultCertificate?: string;
}

export interface Unserved {
  readonly why: string;
  readonly help: string;
  readonly path: FieldPath;
  /** Another controller has it, so nothing is amiss. */
  readonly isAnothers?: boolean;
}

const markedDefault = objects('IngressClass').index((each) => (isMarkedDefault(each) ? [''] : []));

/** The one that wins is first. */
export const defaultClasses = (db: Database): IngressClass[] => markedDefault(db, '').toSorted(newestFirst);

const annotatedClass = ({ metadata }: Ingress): string | undefined => metadata.annotations?.[CLASS_ANNOTATION];

const classNamed = (db: Database, name: string | undefined): IngressClass | undefined =>
  name === undefined ? undefined : objects('IngressClass').named(db, undefined, name);

export function isServedByIstiod(db: Database, ingress: Ingress): boolean {
  const { mode, className } = ingressSettings(db);
  if (mode !== 'STRICT' && mode !== 'DEFAULT') return false;
  const annotated = annotatedClass(ingress);
  if (annotated !== undefined) return annotated === className;
  const found = classNamed(db, ingress.spec.ingressClassName ?? ingress.admittedClass);
  return found ? found.spec.controller === ISTIO_CONTROLLER : mode === 'DEFAULT';
}

type Choice = { readonly found?: IngressClass; readonly foreign?: ForeignController } | Omit<Unserved, 'path'>;

function chooseClass(db: Database, ingress: Ingress): Choice {
  const { mode, followsSpecification } = ingressSettings(db);
  if (mode !== 'STRICT' && mode !== 'DEFAULT') {
    return { why: 'the mesh setting ingressControllerMode is OFF', help: 'set it to STRICT', isAnothers: true };
  }
  const annotated = annotatedClass(ingress);
  const name =
    annotated ??
    ingress.spec.ingressClassName ??
    (followsSpecification ? defaultClasses(db)[0]?.metadata.name : ingress.admittedClass);
  const found = classNamed(db, name);
  const controller = found?.spec.controller;
  const isOurs = controller === ISTIO_CONTROLLER || (followsSpecification && controller === OWN_CONTROLLER);
  // The default class of today decides, not the one that the Ingress was created under.
  const isIstiods = isServedByIstiod(db, { ...ingress, admittedClass: name });
  if (isIstiods && !(followsSpecification && isUsualName(name) && !isOurs)) {
    return { found: isOurs ? found : undefined };
  }
  // Their charts install these classes, so an application's own files seldom have them.
  const guessed = name === undefined && !clusterOptions(db) ? annotatedFor([annotationLayer(ingress)]) : undefined;
  const foreign = controller ? FOREIGN.get(controller) : isUsualName(name) ? name : guessed;
  if (followsSpecification && (isOurs || annotated === 'glassmesh')) return { found };
  if (followsSpecification && foreign) {
    if (clusterOptions(db)?.takeOver.includes(foreign) ?? true) return { found, foreign };
    if (isIstiods) return {};
    const why = `its class ${quote(name)} is for ${foreign === 'alb' ? 'the AWS controller' : 'ingress-nginx'}, which may still be running`;
    return { why, help: `to serve it, start glassmesh with --take-over ${foreign}`, isAnothers: true };
  }
  return whyUnserved(db, { name, controller, annotated, foreign });
}

interface NamedClass {
  readonly name: string | undefined;
  readonly controller: string | undefined;
  /** The name, if the old annotation gave it. */
  readonly annotated: string | undefined;
  readonly foreign: ForeignController | undefined;
}

function whyUnserved(db: Database, { name, controller, annotated, foreign }: NamedClass): Omit<Unserved, 'path'> {
  const { className, followsSpecification } = ingressSettings(db);
  const ours = followsSpecification ? OWN_CONTROLLER : ISTIO_CONTROLLER;
  const help = `set spec.ingressClassName to an IngressClass whose controller is ${ours}`;
  if (name === undefined)
    return {
      why: `it has no class, and no IngressClass ${followsSpecification ? 'is the default' : 'was the default when it was created'}`,
      help,
    };
  if (annotated !== undefined && !followsSpecification) {
    const why = `istiod takes only ${quote(className)} in the annotation ${CLASS_ANNOTATION}, not ${quote(name)}`;
    return { why, help: `remove the annotation, and ${help}` };
  }
  if (!controller) return { why: `there is no IngressClass ${quote(name)}`, help: `add it, with controller: ${ours}` };
  return { why: `its class ${quote(name)} is for the controller ${controller}`, help, isAnothers: !foreign };
}

const isUsualName = (name: string | undefined): name is ForeignController => name === 'nginx' || name === 'alb';

const annotatedFor = (layers: readonly Layer[]): ForeignController | undefined =>
  (['nginx', 'alb'] as const).find((controller) => new Annotations(controller, layers).all().length);

export const annotationLayer = (owner: Ingress | ResourceOf<'Service'>): Layer => ({
  object: idOf(owner),
  values: owner.metadata.annotations,
  at: ['metadata', 'annotations'],
});

export const servingOf = query('ingress class', (db, id: ObjectId): Served | Unserved | undefined => {
  const ingress = objects('Ingress').get(db, id);
  if (!ingress) return undefined;
  const path =
    annotatedClass(ingress) === undefined
      ? ['spec', 'ingressClassName']
      : ['metadata', 'annotations', CLASS_ANNOTATION];
  const choice = chooseClass(db, ingress);
  if ('why' in choice) return { ...choice, path };
  if (!ingressSettings(db).followsSpecification) return { gateway: defaultGateway(db), layers: [] };

  const parameters = parametersOf(db, choice.found, ingress.metadata.namespace);
  if ('why' in parameters) return { ...parameters, path };
  const layers = present([parameters.imposed, annotationLayer(ingress), parameters.defaults]);
  const alb = new Annotations('alb', layers);
  const className = choice.found?.metadata.name;
  const dialect = choice.foreign ?? (isUsualName(className) ? className : annotatedFor(layers));

  const isPrivate = (dialect === 'alb' || alb.has('scheme')) && alb.get('scheme')?.value !== 'internet-facing';
  const reference = (isPrivate && parameters.spec?.internalGateway) || parameters.spec?.gateway;
  const gateway = gatewayAt(db, reference);
  if (!gateway) {
    const why = `its class names the gateway Service ${reference?.namespace}/${reference?.service}, which is missing or has no selector`;
    return { why, help: "add that Service, or correct the class's parameters", path };
  }
  if (isPrivate && clusterOptions(db) && !isInternal(db, gateway)) {
    return {
      why: `its ALB scheme is internal, and the gateway Service ${gateway.namespace}/${gateway.service} is not marked internal`,
      help: `name a Service labelled ${INTERNAL_MARK}: "true" as internalGateway in the class's parameters, or set the scheme to internet-facing`,
      path: ['metadata', 'annotations', 'alb.ingress.kubernetes.io/scheme'],
    };
  }
  return { gateway, dialect, layers, defaultCertificate: parameters.spec?.defaultCertificate };
});

export function servedAs(db: Database, ingress: Ingress): Served | undefined {
  const serving = servingOf(db, idOf(ingress));
  return serving && 'gateway' in serving ? serving : undefined;
}
