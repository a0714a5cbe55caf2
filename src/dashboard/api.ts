import { QueryClient, type UseQueryResult, useQuery } from '@tanstack/preact-query';
import type { Diagnostic } from '../base/diagnostic.ts';
import { GlassmeshError } from '../base/error.ts';
import type { Blame } from '../inspect/blame/blame.ts';
import type { WorkloadDescription } from '../inspect/describe/workload.ts';
import type { FilterMatrix } from '../inspect/explain/matrix.ts';
import type { Traffic } from '../inspect/graph/flows.ts';
import type { ServiceGraph } from '../inspect/graph/graph.ts';
import type { Picture } from '../inspect/picture/parts.ts';
import type { Trace } from '../inspect/trace/trace.ts';
import type { Profile } from '../local/profile/result.ts';
import type { HistoryEntry } from '../server/change-log.ts';
import type { ProfileState } from '../server/dashboard/profiler.ts';
import type { Pulse } from '../server/dashboard/pulse.ts';
import type { SourceView } from '../server/dashboard/source.ts';
import type { ProxyReport } from '../server/proxy-reports.ts';
import { type Params, searchOf } from './route.ts';

/** By path, below /api/v1/. */
interface Answers {
  history: readonly HistoryEntry[];
  status: readonly ProxyReport[];
  'page/analyze': readonly Diagnostic[];
  'page/blame': Blame;
  'page/code': { readonly help?: string };
  'page/describe': WorkloadDescription;
  'page/graph': ServiceGraph;
  'page/matrix': FilterMatrix;
  'page/picture': Picture;
  'page/profile': ProfileState<Profile>;
  'page/pulse': Pulse;
  'page/source': SourceView;
  'page/trace': Trace;
  'page/traffic': Traffic;
}

/** An answer holds until the pulse says that the mesh has changed. Loopback works while the machine is offline. */
export const client = new QueryClient({
  defaultOptions: { queries: { staleTime: Infinity, retry: false, networkMode: 'always' } },
});

export async function ask<Path extends keyof Answers>(
  path: Path,
  question: Params = {},
  init?: RequestInit,
): Promise<Answers[Path]> {
  const response = await fetch(`api/v1/${path}${searchOf(question)}`, init).catch(() => {
    throw new GlassmeshError('server-unreachable', 'glassmesh does not answer');
  });
  const answer = await response.json();
  if (response.ok) return answer;
  throw new GlassmeshError(answer.error.code, answer.error.message, answer.error);
}

interface AskOptions<Value> {
  readonly enabled?: boolean;
  readonly refetchInterval?: (query: { readonly state: { readonly data?: Value } }) => number | false;
}

export function useAnswer<Path extends keyof Answers>(
  path: Path,
  question: Params = {},
  options?: AskOptions<Answers[Path]>,
): UseQueryResult<Answers[Path]> {
  return useQuery<Answers[Path]>({ queryKey: [path, question], queryFn: () => ask(path, question), ...options });
}
