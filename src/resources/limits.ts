const KIB = 1024;
const MIB = 1024 * KIB;

/** Well above real use. `docs/limits.md` states them, and a test holds the two equal. */
export const LIMITS = {
  fileBytes: 64 * MIB,
  inputBytes: 256 * MIB,
  /** Lines, list items, commas and opening brackets: what it costs to parse a file, told without parsing it. */
  fileValues: 5_000_000,
  /** Kubernetes itself takes no request over 3 MiB. */
  documentLength: 3 * MIB,
  /** JSON may be longer, for a whole cluster's List, if it has no more mappings and lists than this. */
  jsonCollections: 2_000_000,
  /** In one mapping of such a document. No object that Kubernetes stores comes near it. */
  jsonKeys: 100_000,
  nesting: 100,
  /** What aliases may add to one document, counted in nodes and characters. */
  aliasExpansion: MIB,
  /** The same, as a multiple of the document's length. Kubernetes has about this limit too. */
  aliasFactor: 100,
  fileAliasExpansion: 4 * MIB,
  /** A document is parsed again for each line inside brackets or quotes that is not indented. */
  fileRereading: 64 * MIB,
  objects: 200_000,
  /** As in Istio. */
  regexBytes: 1024,
  /** In Envoy's config, where Istio has no limit. */
  envoyRegexLength: 64 * KIB,
  xdsRequestBytes: 16 * MIB,
  xdsNames: 250_000,
  /** In one protobuf message. A request has three lists of names. */
  messageFields: 800_000,
  /** What a proxy says of itself. */
  xdsNodeBytes: MIB,
  xdsStreams: 256,
  /** An object and its old version, of up to 3 MiB each. */
  reviewBytes: 7 * MIB,
  smallReviewBytes: 64 * KIB,
  largeReviews: 16,
  /** On each port, of clients that have not proved who they are. */
  strangers: 4096,
  tokenReviews: 64,
} as const;

export const inMebibytes = (size: number): string => `${size / MIB} MiB`;
