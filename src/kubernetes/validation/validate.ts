import { equal } from '../../base/equal.ts';
import { TARGETS } from '../../base/target.ts';
import { withoutSecrets } from '../../inspect/analyze/redact.ts';
import type { Resource } from '../../resources/kinds.ts';
import { readStored } from '../../resources/read-stored.ts';
import type { Admission, AdmissionRequest, Admit } from '../admission.ts';
import type { Result } from './protocol.ts';
import { lineOf } from './wording.ts';

/** Past 4,096 characters in all, the API server cuts every warning short. */
const WARNING_ROOM = 3900;

function fitting(warnings: readonly string[]): string[] {
  let room = WARNING_ROOM;
  const shown = warnings
    .map((warning) => warning.slice(0, WARNING_ROOM / 2))
    .filter(({ length }) => {
      room -= length;
      return room >= 0;
    });
  const left = warnings.length - shown.length;
  return left ? [...shown, `${left} more findings; \`glassmesh analyze\` shows all`] : shown;
}

/** The API server has checked the object against its CRD. `rehearse` tries it on the mesh. */
export function validator(rehearse: (candidate: Resource) => Promise<Result>): Admit {
  async function judge({ object, namespace }: AdmissionRequest): Promise<Admission> {
    const placed = { ...object, metadata: { namespace, ...(object.metadata as object) } };
    const { resource, refused, diagnostics } = readStored(
      String(object.apiVersion),
      String(object.kind),
      placed,
      TARGETS.glassmesh,
    );
    const lines = (severity: string): string[] =>
      diagnostics.filter((found) => found.severity === severity).map((found) => lineOf(withoutSecrets(found)));
    if (refused) return { refusal: lines('error').join('; ') };
    if (!resource) return { warnings: lines('warning') };
    // Letting it in is safe: whatever Envoy would reject is withheld.
    const { refusal, warnings = [] } = await rehearse(resource).catch(
      ({ message }): Result => ({ warnings: [`this was not tried on the mesh: ${message}. Its status will tell`] }),
    );
    return { refusal, warnings: [...lines('warning'), ...warnings] };
  }

  return async (request) => {
    const { refusal, warnings = [] } = await judge(request);
    // An object that is already stored can still be labelled, or lose a finalizer.
    if (refusal !== undefined && request.oldObject && equal(request.oldObject.spec, request.object.spec))
      return { warnings: fitting([refusal]) };
    return { refusal, warnings: fitting(warnings) };
  };
}
