import { useMutation } from '@tanstack/preact-query';
import type { VNode } from 'preact';
import type { Profile } from '../../local/profile/result.ts';
import type { ProfileState } from '../../server/dashboard/profiler.ts';
import { ask, client, useAnswer } from '../api.ts';
import { sentence, timeOf } from '../format.ts';
import { Answer, Failure } from '../parts/answer.tsx';
import { Empty } from '../parts/empty.tsx';
import { Page } from '../parts/page.tsx';
import { ProfileChart } from './profile-chart.tsx';

const PROGRESS_MS = 500;
/** A saved profile may be written again. */
const IDLE_MS = 5000;

function Result({
  state: { canRun, running, failure, profile, takenAt },
}: {
  readonly state: ProfileState<Profile>;
}): VNode {
  return (
    <>
      {running && (
        <div class="card padded progress" role="status">
          <progress max={100} value={running.percent} aria-label="Progress" />
          {sentence(running.message)}…
        </div>
      )}
      {failure && (
        <pre class="note bad" role="alert">
          {failure}
        </pre>
      )}
      {profile && <ProfileChart profile={profile} />}
      {profile && (
        <p class="muted">
          Taken {timeOf(takenAt ?? '')}. Two identical proxies differed by up to {profile.noisePercent}% in CPU.
        </p>
      )}
      {!profile && !running && (
        <Empty title="No profile has been taken">
          {canRun ? (
            'Measuring starts Envoys of its own, and loads them with and without each EnvoyFilter.'
          ) : (
            <>
              Measuring runs the input's Lua. To do it from here, start the dashboard with{' '}
              <code>-f FOLDER --allow-profile</code>.
              <br />
              To show what <code>glassmesh profile -o json</code> wrote, add <code>--profile FILE</code>.
            </>
          )}
        </Empty>
      )}
    </>
  );
}

export function ProfileView(): VNode {
  const state = useAnswer(
    'page/profile',
    {},
    { refetchInterval: ({ state }) => (state.data?.running ? PROGRESS_MS : IDLE_MS) },
  );
  const start = useMutation({
    networkMode: 'always',
    mutationFn: () => ask('page/profile', {}, { method: 'POST' }),
    onSuccess: (started) => client.setQueryData(['page/profile', {}], started),
  });
  const button = state.data?.canRun && (
    <button type="button" class="primary" disabled={Boolean(state.data.running)} onClick={() => start.mutate()}>
      {state.data.profile ? 'Measure again' : 'Measure'}
    </button>
  );
  return (
    <Page title="Profile" about="What each EnvoyFilter adds to a request, measured on real Envoy." controls={button}>
      {start.error && <Failure error={start.error} />}
      <Answer of={state}>{(known) => <Result state={known} />}</Answer>
    </Page>
  );
}
