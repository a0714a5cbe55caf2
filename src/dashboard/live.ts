import { ask, client } from './api.ts';

const BEAT_MS = 1000;
/** A mesh that never rests must not keep its control plane busy with a page. */
const REST_PER_WORK = 4;

const PULSE = { queryKey: ['page/pulse', {}], queryFn: () => ask('page/pulse'), staleTime: 0 };

/** Asks again for all that is shown whenever the mesh has changed. A hidden tab asks nothing. */
export async function followMesh(): Promise<never> {
  let known: string | undefined;
  for (;;) {
    let rest = BEAT_MS;
    if (!document.hidden || known === undefined) {
      const { revision } = await client.fetchQuery(PULSE).catch(() => ({ revision: '' }));
      if (revision && known !== undefined && revision !== known) {
        const began = performance.now();
        await client.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== PULSE.queryKey[0] });
        rest = Math.max(rest, REST_PER_WORK * (performance.now() - began));
      }
      known = revision;
    }
    await new Promise((wake) => setTimeout(wake, rest));
  }
}
