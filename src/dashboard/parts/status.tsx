import type { VNode } from 'preact';
import { useAnswer } from '../api.ts';
import { proxies, sentence } from '../format.ts';

const MODES = { up: 'up', serve: 'serve', files: 'Files', cluster: 'Cluster' };

export function Status(): VNode | null {
  const { data, isError } = useAnswer('page/pulse');
  if (!data) return null;
  const { synced, stale, rejected } = data.connected;
  const total = synced + stale + rejected;
  const tone = isError || rejected ? 'bad' : stale || data.trouble ? 'warn' : 'good';
  const sync = synced === total ? `${proxies(total)} synced` : `${synced} of ${proxies(total)} synced`;
  const isServed = data.mode === 'up' || data.mode === 'serve';
  const detail = isServed ? sync : data.target === 'istio' ? 'as istiod would' : 'following changes';
  return (
    <p class="status" role="status">
      <span class={`dot ${tone}`} />
      <b>{MODES[data.mode]}</b>
      <span>{isError ? 'not answering' : detail}</span>
    </p>
  );
}

export function Trouble(): VNode | null {
  const { data, error } = useAnswer('page/pulse');
  const message = error?.message ?? data?.trouble;
  if (!message) return null;
  return (
    <p class="banner" role="alert">
      {error ? message : sentence(message)}. What you see may be out of date. The page keeps trying.
    </p>
  );
}
