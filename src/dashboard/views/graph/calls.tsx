import type { VNode } from 'preact';
import { type Load, quantileOf, volumeOf } from '../../../inspect/graph/load.ts';
import { duration, share, shortHost } from '../../format.ts';
import { useSome } from '../../parts/some.tsx';
import { SourceLink } from '../../parts/source-link.tsx';
import { healthOf, rateOf } from './box.tsx';
import type { Call } from './model.ts';
import { Padlock, tlsText } from './tls.tsx';

const FIGURES = ['Rate', 'Errors', '4xx', 'p50', 'p99'];

function Figures({ load }: { readonly load: Load | undefined }): VNode {
  if (!load || !volumeOf(load))
    return (
      <td colSpan={FIGURES.length + 1} class="muted">
        {load ? 'idle' : 'no traffic seen'}
      </td>
    );
  return (
    <>
      <td class="figure">{rateOf(load)}</td>
      <td class={`figure tone ${healthOf(load)}`}>{share(load.errors, load.requests)}</td>
      <td class="figure">{share(load.refusals, load.requests)}</td>
      <td class="figure">{duration(quantileOf(load, 0.5))}</td>
      <td class="figure">{duration(quantileOf(load, 0.99))}</td>
      <td>
        <Padlock load={load} /> {tlsText(load)}
      </td>
    </>
  );
}

/** The graph's lines as a table. Failing ones come first, and otherwise rows stay where they are. */
export function Calls({ calls }: { readonly calls: readonly Call[] }): VNode {
  const rank = ({ load }: Call): number => (!load ? 2 : healthOf(load) ? 0 : 1);
  const [shown, more] = useSome(
    calls.toSorted((a, b) => rank(a) - rank(b)),
    20,
  );
  const isMeasured = calls.some(({ load }) => load);
  return (
    <>
      <table class="card list" aria-label="Calls">
        <thead>
          <tr>
            <th>Caller</th>
            <th>Service</th>
            {isMeasured && [
              ...FIGURES.map((name) => (
                <th key={name} class="figure">
                  {name}
                </th>
              )),
              <th key="tls">Transport</th>,
            ]}
            <th>In the config</th>
          </tr>
        </thead>
        <tbody>
          {shown.map(({ from, to, load, declared }) => (
            <tr key={`${from} ${to}`}>
              <td>{shortHost(from)}</td>
              <td>{shortHost(to)}</td>
              {isMeasured && <Figures load={load} />}
              <td>
                {declared && <span class="muted">{declared.reason} by </span>}
                {declared && <SourceLink place={declared} />}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </>
  );
}
