// Types alone, so that an adapter's file loads wherever it is, with nothing installed beside it.
export type * from '../mixer/api.ts';
