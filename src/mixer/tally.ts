/** Plain numbers, since they are counted for each request. */
export class Tally {
  readonly check = { admitted: 0, refused: 0 };
  readonly quota = { admitted: 0, refused: 0 };
  readonly report = { taken: 0, dropped: 0 };

  /** In Prometheus' text format. */
  toString(): string {
    const name = 'glassmesh_mixer_calls_total';
    const lines = Object.entries(this).flatMap(([phase, counts]) =>
      Object.entries(counts).map(([result, count]) => `${name}{phase="${phase}",result="${result}"} ${count}\n`),
    );
    return `# HELP ${name} What came of the checks, quotas and reports.\n# TYPE ${name} counter\n${lines.join('')}`;
  }
}
