import * as tables from '../../generated/istio-1.29/tables.ts';
import type { Enums, Messages } from '../../generated/istio-1.29/types.d.ts';
import { Schema } from '../envoy/schema.ts';

type IstioTypeName = keyof Messages;

/** A message of Istio's API in canonical proto JSON, by its full name. */
export type Istio<Name extends IstioTypeName> = Messages[Name];
export type IstioEnum<Name extends keyof Enums> = Enums[Name];

export const istioSchema = new Schema(tables);
