import type { Database } from '../base/database.ts';
import type { Diagnostic } from '../base/diagnostic.ts';
import { GlassmeshError } from '../base/error.ts';
import { type Authority, createRoots, type Roots } from '../identity/authority.ts';
import { type MeshCa, pluggedCa } from '../identity/plugged-ca.ts';
import type { Inputs } from '../sources/files.ts';
import type { StateDir } from './state-dir.ts';

/** The built-in roots, which are made if none are kept. */
export async function rootsOf(state: StateDir | undefined): Promise<Roots> {
  const kept = await state?.read('roots');
  if (kept) return kept;
  const roots = await createRoots();
  await state?.write('roots', roots);
  return roots;
}

/** A team that brings a CA does not want the built-in one, so a flaw in theirs stops the start. */
export function initialCa(db: Database, inputs: Pick<Inputs, 'locate'>): MeshCa | undefined {
  const found = pluggedCa(db);
  if (!('flaw' in found)) return found.ca;
  const { code, message, ...details } = inputs.locate(found.flaw);
  throw new GlassmeshError(code, message, details);
}

/** Rolls to the CA that the input has, whenever that is another. Returns the way to stop. */
export function followCa(db: Database, authority: Authority, report: (flaw: Diagnostic) => void): () => void {
  return db.watch(
    () => pluggedCa(db),
    (found) => ('flaw' in found ? report(found.flaw) : authority.changeCa(found.ca)),
  );
}
