/** `docs/mixer.md` states them. */
export const MIXER_LIMITS = {
  /** For each quota handler. */
  counters: 100_000,
  /** What is allocated and never released comes back after this long. */
  leaseMs: 600_000,
  /** For each metric. */
  labelSets: 10_000,
  labelLength: 256,
  /** Instances that wait for one handler. */
  queuedReports: 20_000,
  /** Reports that have not been read yet. */
  unreadReportBytes: 16 << 20,
  listBytes: 16 << 20,
  listPatterns: 1000,
  /** Those that are kept ready to run. */
  tickets: 10_000,
} as const;
