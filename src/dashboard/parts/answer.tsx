import type { UseQueryResult } from '@tanstack/preact-query';
import type { ComponentChildren, VNode } from 'preact';
import { GlassmeshError } from '../../base/error.ts';
import { sentence } from '../format.ts';

export function Failure({ error }: { readonly error: Error }): VNode {
  const help = error instanceof GlassmeshError && error.diagnostic.help;
  return (
    <div class="note bad" role="alert">
      <b>{sentence(error.message)}</b>
      {help && <p>{sentence(help)}</p>}
    </div>
  );
}

interface AnswerProps<Value> {
  readonly of: UseQueryResult<Value>;
  readonly children: (value: Value) => ComponentChildren;
}

/** While the server is away, what it said last stays on show. */
export function Answer<Value>({ of: { data, error }, children }: AnswerProps<Value>): VNode {
  const isAway = error instanceof GlassmeshError && error.code === 'server-unreachable';
  if (data !== undefined && (!error || isAway)) return <>{children(data)}</>;
  return error ? (
    <Failure error={error} />
  ) : (
    <p class="loading" aria-busy="true">
      Working…
    </p>
  );
}
