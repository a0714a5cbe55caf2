import type { Diagnostic } from '../base/diagnostic.ts';
import { GlassmeshError } from '../base/error.ts';
import { TARGETS, type TargetName } from '../base/target.ts';
import { Compiler } from '../compile/compiler.ts';
import { analyze as findAll, inReadingOrder } from '../inspect/analyze/analyze.ts';
import { findProxy } from '../inspect/find-proxy.ts';
import { type RenderedConfig, renderWithoutKeys } from '../inspect/rendering.ts';
import { type Inputs, readFiles } from '../sources/files.ts';

export interface LoadOptions {
  /** Files and folders, as for `-f`. */
  readonly paths?: readonly string[];
  /** Manifests that are already in memory, by the name that diagnostics give them. They are applied after `paths`. */
  readonly texts?: Readonly<Record<string, string>>;
  /** For objects that name none. The default is `default`. */
  readonly namespace?: string;
  /** `istio` predicts istiod. The default is `glassmesh`. */
  readonly target?: TargetName;
}

export interface Mesh {
  /** Each is `POD.NAMESPACE`. */
  readonly proxies: readonly string[];
  /** What reading found: syntax errors, refused objects, and what was implied. */
  readonly diagnostics: readonly Diagnostic[];
}

export interface CompiledProxy {
  readonly id: string;
  /** Proto JSON, without private keys. Proxies share these objects, so copy one before you change it. */
  readonly config: RenderedConfig;
  readonly diagnostics: readonly Diagnostic[];
  /** The objects that would have made the config invalid, each as `Kind/namespace/name`. */
  readonly withheld: readonly string[];
}

export interface AnalyzeOptions {
  /** Analyze as if every proxy ran this version of Istio. */
  readonly proxyVersion?: string;
  /** The naming convention to hold: `REGEX` for EnvoyFilters, or `KIND=REGEX`. */
  readonly namePatterns?: readonly string[];
}

interface Internals {
  readonly compiler: Compiler;
  readonly inputs: Inputs;
  readonly target: TargetName;
}

/** Kept apart from `Mesh`, so that the compiler's own types are no part of the package's interface. */
const internals = new WeakMap<Mesh, Internals>();

function internalsOf(mesh: Mesh): Internals {
  const found = internals.get(mesh);
  if (!found) throw new TypeError('expected a mesh, as `await load()` gives it');
  return found;
}

/** Reads manifests. It rejects if a path cannot be opened; what is wrong inside a file is among the diagnostics. */
export async function load({ paths = [], texts = {}, namespace, target = 'glassmesh' }: LoadOptions): Promise<Mesh> {
  if (!Object.hasOwn(TARGETS, target)) {
    throw new GlassmeshError('bad-option', `there is no target "${target}"`, { help: 'use glassmesh or istio' });
  }
  const atHand = Object.entries(texts).map(([name, text]) => ({ name, text }));
  const inputs = await readFiles({ paths, namespace, target }, atHand);
  const compiler = new Compiler({ target });
  compiler.apply(inputs.changes);
  const mesh = {
    proxies: compiler.proxies().map(({ id }) => id),
    diagnostics: inReadingOrder(inputs.diagnostics(), inputs),
  };
  internals.set(mesh, { compiler, inputs, target });
  return mesh;
}

/** One proxy's config, as `render` prints it. `proxy` is `POD.NAMESPACE`, `POD`, `deploy/NAME` or a unique prefix. */
export function compile(mesh: Mesh, proxy: string): CompiledProxy {
  const { compiler, inputs, target } = internalsOf(mesh);
  if (inputs.broken()) {
    throw new GlassmeshError('broken-input', 'cannot compile, because a file could not be read', {
      help: "the mesh's diagnostics have the cause",
    });
  }
  const identity = findProxy(compiler.proxies(), proxy);
  const { config, diagnostics, withheld } = compiler.compile(identity);
  return {
    id: identity.id,
    config: renderWithoutKeys(config, target === 'istio'),
    diagnostics: inReadingOrder(diagnostics, inputs),
    withheld,
  };
}

/** The findings of `analyze`, in the order of the files. If a file could not be read, only those of reading. */
export function analyze(mesh: Mesh, options?: AnalyzeOptions): Diagnostic[] {
  const { compiler, inputs } = internalsOf(mesh);
  const found = inputs.broken() ? mesh.diagnostics : findAll(compiler, compiler.proxies(), inputs, options);
  return found.filter(({ code }) => code !== 'implied');
}
