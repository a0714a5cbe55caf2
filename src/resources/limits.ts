const MIB = 1024 * 1024;

/** Well above real use. `docs/input.md` states them. */
export const LIMITS = {
  fileBytes: 64 * MIB,
  /** Kubernetes itself takes no request over 3 MiB. */
  documentLength: 3 * MIB,
  /** JSON may be longer, for a whole cluster's List, if it has no more mappings and lists than this. */
  jsonCollections: 2_000_000,
  nesting: 100,
  /** What aliases may add to one document, counted in nodes and characters. */
  aliasExpansion: MIB,
  objects: 200_000,
} as const;

export const inMebibytes = (size: number): string => `${size / MIB} MiB`;
