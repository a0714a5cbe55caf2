// All that is on show is in the address, so any state can be linked to: `#/VIEW?NAME=VALUE`.
import { useEffect, useReducer } from 'preact/hooks';

export type Params = Readonly<Record<string, string | undefined>>;

export function searchOf(params: Params): string {
  const given = Object.entries(params).filter((pair): pair is [string, string] => Boolean(pair[1]));
  return given.length ? `?${new URLSearchParams(given)}`.replace(/%2F|%3A/g, decodeURIComponent) : '';
}

export function route(): { readonly view: string; readonly params: Params } {
  const [, view = '', search] = /^#?\/?([^?]*)(.*)$/s.exec(location.hash) ?? [];
  return { view: view || 'graph', params: Object.fromEntries(new URLSearchParams(search)) };
}

export const linkTo = (view: string, params: Params = {}): string => `#/${view}${searchOf(params)}`;

/** The present address with some changes. */
export const linkWith = (changes: Params): string => linkTo(route().view, { ...route().params, ...changes });

/** For typing, which should leave no trail for the Back button. */
export function amend(changes: Params): void {
  history.replaceState(null, '', linkWith(changes));
  dispatchEvent(new Event('hashchange'));
}

/** Renders again whenever the address changes. */
export function useRoute(): ReturnType<typeof route> {
  const [, renew] = useReducer((count: number, _event: Event) => count + 1, 0);
  useEffect(() => {
    addEventListener('hashchange', renew);
    return () => removeEventListener('hashchange', renew);
  }, []);
  return route();
}
