import type { VNode } from 'preact';
import { type ProfileRow, rowsOf, signed } from '../../cli/prove/profile-text.ts';
import { FIGURES, type Figure } from '../../local/profile/figures.ts';
import type { Cost, Profile } from '../../local/profile/result.ts';
import { sentence, withoutKind } from '../format.ts';
import { Empty } from '../parts/empty.tsx';
import { linkTo } from '../route.ts';

const HEADINGS = {
  cpuMicroseconds: 'CPU time',
  p50Milliseconds: 'p50 latency',
  p99Milliseconds: 'p99 latency',
  memoryBytes: 'Memory',
};
const COLUMNS = Object.keys(HEADINGS) as (keyof typeof HEADINGS)[];
/** So that filters which cost next to nothing look it. */
const SMALLEST_SCALE = 10;

const isNoise = (cost: Cost, figure: Figure): boolean => Math.abs(cost[figure]) <= cost.noise[figure];

const Amount = ({ cost, figure }: { readonly cost: Cost; readonly figure: Figure }): VNode => (
  <td class={`figure ${isNoise(cost, figure) ? 'muted' : ''}`}>
    <b>{signed(figure, cost[figure])}</b>
    <small>{isNoise(cost, figure) ? 'within the noise' : `±${FIGURES[figure].format(cost.noise[figure])}`}</small>
  </td>
);

function Row({ row: { label, cost, measured }, scale }: { readonly row: ProfileRow; readonly scale: number }): VNode {
  const { cpuPercent, noise } = cost;
  const along = (percent: number): number => (100 * Math.max(0, percent)) / scale;
  const low = along(cpuPercent - noise.cpuPercent);
  const high = along(cpuPercent + noise.cpuPercent);
  return (
    <tr>
      <td title={measured.request}>
        <b>{label}</b>
        <small>
          on <a href={linkTo('proxies', { proxy: measured.proxy })}>{measured.proxy}</a>
        </small>
        {cost === measured && measured.note && <small class="tone warn">{sentence(measured.note)}</small>}
      </td>
      <td class="plot">
        <div>
          <span
            class={`bar-fill ${isNoise(cost, 'cpuPercent') || cost !== measured ? 'faint' : ''}`}
            style={{ width: `${along(cpuPercent)}%` }}
          />
          <span class="whisker" style={{ left: `${low}%`, width: `${high - low}%` }} />
        </div>
      </td>
      {['cpuPercent' as const, ...COLUMNS].map((figure) => (
        <Amount key={figure} cost={cost} figure={figure} />
      ))}
    </tr>
  );
}

export function ProfileChart({ profile }: { readonly profile: Profile }): VNode {
  const rows = rowsOf(profile);
  const scale = Math.max(SMALLEST_SCALE, ...rows.map(({ cost }) => cost.cpuPercent + cost.noise.cpuPercent));
  return (
    <>
      {rows.length > 0 && (
        <table class="card list chart">
          <thead>
            <tr>
              <th>Added by</th>
              <th>CPU per request, against the proxy without it</th>
              <th class="figure">CPU</th>
              {COLUMNS.map((figure) => (
                <th key={figure} class="figure">
                  {HEADINGS[figure]}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <Row key={`${row.label} ${row.measured.proxy}`} row={row} scale={scale} />
            ))}
          </tbody>
        </table>
      )}
      {profile.skipped.map(({ object, reason }) => (
        <p key={object} class="note">
          <b>{withoutKind(object)}</b> was not measured: {reason}
        </p>
      ))}
      {!rows.length && !profile.skipped.length && <Empty title="There was no EnvoyFilter to measure" />}
    </>
  );
}
