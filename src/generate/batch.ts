import type { Context } from '../view/context.ts';

export type { Context };

/** Resources that are built together. Proxies with the same view get the same batch, by identity. */
export interface Batch<Resource> {
  readonly context: Context;
  readonly resources: readonly Resource[];
}
