import * as tables from '../../generated/envoy/tables.ts';
import { Schema } from './schema.ts';

/** Envoy's v3 API with contrib, the xDS services, and the extensions of Istio's proxy. */
export const envoySchema = new Schema(tables);
