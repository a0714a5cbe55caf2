// The cluster's store, for what the API server does not allow, or while it is away.
export const ETCD = 'http://127.0.0.1:2379';

const base64 = (text: string) => Buffer.from(text).toString('base64');

async function call(verb: string, body: object) {
  const response = await fetch(`${ETCD}/v3/kv/${verb}`, { method: 'POST', body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`etcd refused ${verb}: ${await response.text()}`);
  return response.json();
}

/** Keys are given below `/registry/`. */
export const etcd = {
  async read(prefix = ''): Promise<Map<string, string>> {
    const { kvs = [] } = await call('range', {
      key: base64(`/registry/${prefix}`),
      range_end: base64(`/registry/${prefix}~`),
    });
    return new Map(
      kvs.map(({ key, value = '' }) => [atob(key).slice('/registry/'.length), Buffer.from(value, 'base64').toString()]),
    );
  },
  write: (key: string, object: object) =>
    call('put', { key: base64(`/registry/${key}`), value: base64(JSON.stringify(object)) }),
  remove: (key: string) => call('deleterange', { key: base64(`/registry/${key}`) }),
};
