import { setImmediate } from 'node:timers/promises';
import { hasStatus, type KubeApi } from './api.ts';

export interface Collection {
  readonly path: string;
  /** Most clusters lack its CRD. */
  readonly isRare?: boolean;
  readonly isMetadataOnly?: boolean;
  readonly query?: Readonly<Record<string, string>>;
}

/** An object as the API server sends it. In a list, those of built-in kinds have no `kind`. */
export interface Stored {
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly uid: string;
    readonly resourceVersion: string;
    readonly generation?: number;
  };
  readonly [field: string]: unknown;
}

interface Page {
  readonly metadata: { readonly resourceVersion: string; readonly continue?: string };
  readonly items: readonly Stored[];
}

const PAGE_SIZE = '500';
const MOST_RESTARTS = 3;

export const urlOf = ({ path, query }: Collection, more: Collection['query']): string =>
  `${path}?${new URLSearchParams({ ...query, ...more })}`;

/** Lists in pages. Only what `read` keeps of an object outlives its page. */
export async function list<Item>(
  api: KubeApi,
  collection: Collection,
  read: (object: Stored) => Item,
  signal?: AbortSignal,
): Promise<{ readonly items: Item[]; readonly resourceVersion: string }> {
  let items: Item[] = [];
  const options = { signal, metadataOf: collection.isMetadataOnly ? 'list' : undefined } as const;
  const pageAt = (next?: string): Promise<Page> =>
    api.call('GET', urlOf(collection, { limit: PAGE_SIZE, ...(next && { continue: next }) }), undefined, options);
  let coming = pageAt();
  for (let restarts = 0; ; ) {
    try {
      const { metadata, items: objects } = await coming;
      if (metadata.continue) {
        coming = pageAt(metadata.continue);
        // The request leaves first, so that the server works on the next page while this one is read.
        coming.catch(() => {});
        await setImmediate();
      }
      for (const object of objects) items.push(read(object));
      if (!metadata.continue) return { items, resourceVersion: metadata.resourceVersion };
    } catch (error) {
      if (!hasStatus(error, 410) || ++restarts > MOST_RESTARTS) throw error;
      [items, coming] = [[], pageAt()];
    }
  }
}
