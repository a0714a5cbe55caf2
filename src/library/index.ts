// What `import ... from 'glassmesh'` gives. docs/library.md describes it.
export type { Diagnostic, Severity } from '../base/diagnostic.ts';
export { GlassmeshError } from '../base/error.ts';
export type { TargetName } from '../base/target.ts';
export type { Envoy } from '../envoy/types.ts';
export type { AnalyzeOptions, CompiledProxy, LoadOptions, Mesh } from './mesh.ts';
export { analyze, compile, load } from './mesh.ts';
