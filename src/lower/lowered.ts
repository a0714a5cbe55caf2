import type { FieldPath } from '../base/diagnostic.ts';
import type { Origin } from '../base/origin.ts';
import type { Resource } from '../resources/kinds.ts';

/** An object as a cluster would hold it. */
export interface Lowered<Value extends Resource = Resource> {
  readonly resource: Value;
  /** For an object that was made from another: where the user wrote one of its fields. */
  readonly sourceOf?: (path: FieldPath) => Origin;
}
