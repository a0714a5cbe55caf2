import type { VNode } from 'preact';
import type { HistoryEntry } from '../../server/change-log.ts';
import { useAnswer } from '../api.ts';
import { count, duration, fits, proxies, timeOf } from '../format.ts';
import { Answer } from '../parts/answer.tsx';
import { Changes } from '../parts/changes.tsx';
import { Empty } from '../parts/empty.tsx';
import { Page } from '../parts/page.tsx';
import { Search } from '../parts/search.tsx';
import { ProxyLinks, useSome } from '../parts/some.tsx';
import { SourceLink } from '../parts/source-link.tsx';
import { linkTo, route } from '../route.ts';

const TONES = { applied: 'good', deleted: '', refused: 'bad', withheld: 'bad' };

function Entry({ entry, isServed }: { readonly entry: HistoryEntry; readonly isServed: boolean }): VNode {
  const { number, time, milliseconds, objects, took, rejected, pending, effects } = entry;
  const reached = took.count + rejected.count + pending.count;
  const compared = effects.reduce((sum, effect) => sum + effect.proxies.length, 0);
  const unlisted = objects.count - objects.first.length;
  return (
    <article class="card entry">
      <header>
        <a href={linkTo('history', { change: `${number}` })}>#{number}</a>
        <time dateTime={time}>{timeOf(time)}</time>
        <span class="muted">
          {!reached && 'No proxy affected'}
          {took.count > 0 &&
            (isServed
              ? `Taken by ${proxies(took.count)} in ${duration(milliseconds)}`
              : `Affects ${proxies(took.count)}`)}
        </span>
        {rejected.count > 0 && <span class="badge bad">rejected by {proxies(rejected.count)}</span>}
        {pending.count > 0 && <span class="badge warn">no answer from {proxies(pending.count)}</span>}
      </header>
      <ul>
        {objects.first.map((edited) => (
          <li key={edited.object}>
            <span class={`badge ${TONES[edited.action]}`}>{edited.action}</span>
            <b>{edited.object}</b>
            {edited.file && <SourceLink place={edited} />}
          </li>
        ))}
        {unlisted > 0 && <li class="muted">and {count(unlisted, 'more object')}</li>}
      </ul>
      {effects.map((effect) => (
        <section key={effect.proxies[0]}>
          <ProxyLinks ids={effect.proxies} />
          <Changes changes={effect.changes} />
        </section>
      ))}
      {compared > 0 && compared < reached && <p class="muted">The diff is of {proxies(compared)}, as a sample.</p>}
    </article>
  );
}

export function HistoryView(): VNode {
  const { q, change } = route().params;
  const history = useAnswer('history');
  const mode = useAnswer('page/pulse').data?.mode;
  const found = (history.data ?? []).filter(
    ({ number, objects }) =>
      `${number}` === (change ?? `${number}`) && fits(q, ...objects.first.map(({ object }) => object)),
  );
  const [shown, more] = useSome(found, 10);
  const controls = change ? <a href={linkTo('history')}>All changes</a> : <Search label="Search objects" />;
  return (
    <Page title="History" about="The latest changes, and what each did to the proxies." controls={controls}>
      <Answer of={history}>
        {(all) =>
          shown.length ? (
            <div class="stack">
              {shown.map((entry) => (
                <Entry key={entry.number} entry={entry} isServed={mode === 'up' || mode === 'serve'} />
              ))}
            </div>
          ) : (
            <Empty title={all.length ? 'No such change is on record' : 'Nothing has changed yet'}>
              Change an object, and its diff appears here.
            </Empty>
          )
        }
      </Answer>
      {more}
    </Page>
  );
}
