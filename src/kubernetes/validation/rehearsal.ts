// Tries an object on a copy of the mesh. Whether something is wrong is decided there, but the words come from a second
// copy that holds only the object's own namespace, so they cannot hold anything of another.
import { groupBy, uniqueBy } from '../../base/collections.ts';
import { type Diagnostic, formatPath, type ObjectId } from '../../base/diagnostic.ts';
import { Compiler } from '../../compile/compiler.ts';
import { isPolicy, selectsProxy } from '../../compile/refusals.ts';
import { inReadingOrder, runRules, type Source, surveyMesh } from '../../inspect/analyze/analyze.ts';
import { fingerprintOf } from '../../inspect/analyze/baseline.ts';
import type { Survey } from '../../inspect/analyze/survey.ts';
import { rootNamespace, SETTINGS_ID } from '../../mesh/settings.ts';
import { type Change, idOf, objectId, type Resource } from '../../resources/kinds.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import { probesFor } from './probes.ts';
import type { RehearsalSettings, Result } from './protocol.ts';
import { lineOf, withoutValues } from './wording.ts';

interface Outcome {
  /** Why Envoy would reject it. */
  readonly faults: readonly Diagnostic[];
  readonly findings: readonly Diagnostic[];
  readonly survey: Survey;
}

const NO_FILES: Source = { diagnostics: () => [], locate: (diagnostic) => diagnostic };
const WORKLOAD_KINDS = ['EnvoyFilter', 'Sidecar', 'Telemetry', 'ProxyConfig'];

function tryOn(compiler: Compiler, candidate: Resource): Outcome {
  const id = idOf(candidate);
  const { namespace } = candidate.metadata;
  compiler.apply([{ type: 'put', id, kind: candidate.kind, resource: candidate }]);
  const staysHome =
    (WORKLOAD_KINDS.includes(candidate.kind) || isPolicy(candidate)) && namespace !== rootNamespace(compiler.db);
  const proxies = compiler.proxies().filter((proxy) => !staysHome || proxy.namespace === namespace);
  const survey = surveyMesh(compiler, proxies, NO_FILES);
  const isUnused = !survey.views.some(({ proxy }) => selectsProxy(compiler.db, candidate, proxy));
  const tried: ProxyIdentity[] = [
    ...survey.views.map(({ identity }) => identity),
    ...(isUnused ? probesFor(candidate) : []),
  ];
  const faults = tried
    .map((identity) => compiler.compile(identity))
    .flatMap(({ withheld, diagnostics }) => (withheld.includes(id) ? diagnostics : []))
    .filter(({ object, severity, code }) => object === id && severity === 'error' && code !== 'traffic-refused');
  const findings = runRules(survey).filter(({ object }) => object === id);
  return { faults: inReadingOrder(faults, NO_FILES), findings: inReadingOrder(findings, NO_FILES), survey };
}

export class Rehearsal {
  readonly #settings: RehearsalSettings;
  readonly #mesh: Compiler;
  readonly #stored = new Map<ObjectId, Change>();

  constructor(settings: RehearsalSettings) {
    this.#settings = settings;
    this.#mesh = new Compiler(settings);
  }

  follow(changes: readonly Change[]): void {
    for (const change of changes) {
      if (change.type === 'delete') this.#stored.delete(change.id);
      else this.#stored.set(change.id, change);
    }
    this.#mesh.apply(changes);
  }

  judge(candidate: Resource): Result {
    const id = idOf(candidate);
    let whole: Outcome;
    try {
      whole = tryOn(this.#mesh, candidate);
    } finally {
      const stored = this.#stored.get(id);
      this.#mesh.apply([{ type: 'delete', id, kind: candidate.kind }, ...(stored ? [stored] : [])]);
    }
    if (!whole.faults.length && !whole.findings.length) return {};

    const own = tryOn(this.#namespaceAlone(candidate.metadata.namespace ?? ''), candidate);
    const tell = (found: readonly Diagnostic[], safe: readonly Diagnostic[]): string[] => {
      const wordings = groupBy(safe, fingerprintOf);
      const told = uniqueBy(found, fingerprintOf).flatMap(
        (each) => wordings.get(fingerprintOf(each)) ?? withoutValues(each, whole.survey),
      );
      return uniqueBy(told, ({ message, path = [] }) => `${formatPath(path)} ${message}`).map(lineOf);
    };
    if (!whole.faults.length) return { warnings: tell(whole.findings, own.findings) };
    return { refusal: tell(whole.faults, own.faults).join('; ') };
  }

  #namespaceAlone(namespace: string): Compiler {
    const isOwn = ({ id }: Change): boolean =>
      id === SETTINGS_ID || id === objectId('Namespace', undefined, namespace) || id.includes(`/${namespace}/`);
    const compiler = new Compiler(this.#settings);
    compiler.apply([...this.#stored.values()].filter(isOwn));
    return compiler;
  }
}
