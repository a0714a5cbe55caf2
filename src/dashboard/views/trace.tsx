import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { isSecretName, redactText } from '../../envoy/redact.ts';
import { useAnswer } from '../api.ts';
import { fits, shortHost } from '../format.ts';
import { Answer } from '../parts/answer.tsx';
import { Empty } from '../parts/empty.tsx';
import { Page } from '../parts/page.tsx';
import { amend, linkTo, type Params, route } from '../route.ts';
import { proxiesIn } from './proxies.tsx';
import { TraceResult } from './trace-result.tsx';

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD', 'OPTIONS'];
const MOST_OFFERED = 30;

/** By the address that they go with. A link is shared and remembered, so a header with a credential stays out of it. */
const credentials = new Map<string, string>();

const keyOf = ({ from, method, url, headers }: Params): string => linkTo('trace', { from, method, url, headers });

const isCredential = (header: string): boolean =>
  isSecretName(header.split(':', 1)[0] ?? '') || redactText(header) !== header;

function Offers({
  id,
  all,
  typed,
}: {
  readonly id: string;
  readonly all: readonly string[];
  readonly typed?: string;
}): VNode {
  return (
    <datalist id={id}>
      {all
        .filter((value) => fits(typed, value))
        .slice(0, MOST_OFFERED)
        .map((value) => (
          <option key={value} value={value} />
        ))}
    </datalist>
  );
}

function TraceForm({ asked }: { readonly asked: Params }): VNode {
  const { data: graph } = useAnswer('page/graph');
  const [typed, setTyped] = useState(asked);
  const callers = useMemo(() => {
    const rows = proxiesIn(graph);
    return [...(rows[0]?.node.kind === 'gateway' ? ['ingress'] : []), ...rows.map(({ id }) => id)];
  }, [graph]);
  const urls = useMemo(
    () => graph?.nodes.flatMap(({ id, port }) => (port ? `http://${shortHost(id)}:${port}/` : [])) ?? [],
    [graph],
  );
  const values: Params = { ...typed, from: typed.from ?? callers[0], method: typed.method ?? 'GET' };
  const field = (name: string): object => ({
    value: values[name] ?? '',
    spellcheck: false,
    autocomplete: 'off',
    onInput: (event: Event) => setTyped({ ...typed, [name]: (event.target as HTMLInputElement).value }),
  });
  const submit = (event: Event): void => {
    event.preventDefault();
    const headers = (values.headers ?? '').split('\n').flatMap((line) => line.trim() || []);
    const shared = { ...values, headers: headers.filter((header) => !isCredential(header)).join('\n') };
    credentials.set(keyOf(shared), headers.filter(isCredential).join('\n'));
    if (keyOf(shared) === keyOf(route().params)) amend({});
    else location.hash = keyOf(shared);
  };
  return (
    <form class="card trace-form" onSubmit={submit}>
      <label>
        From
        <input required list="callers" placeholder="POD.NAMESPACE, or ingress" {...field('from')} />
      </label>
      <label>
        Method
        <input list="methods" {...field('method')} />
      </label>
      <label>
        URL
        <input required list="urls" placeholder="http://catalog/products" aria-keyshortcuts="/" {...field('url')} />
      </label>
      <label>
        Headers, one on each line
        <textarea rows={1} placeholder="name: value" {...field('headers')} />
      </label>
      <button type="submit" class="primary">
        Trace
      </button>
      <Offers id="callers" all={callers} typed={typed.from} />
      <Offers id="methods" all={METHODS} />
      <Offers id="urls" all={urls} typed={typed.url} />
    </form>
  );
}

export function TraceView(): VNode {
  const { from, method, url, headers } = route().params;
  const asked = {
    from,
    method,
    url,
    headers: [headers, credentials.get(keyOf(route().params))].filter(Boolean).join('\n'),
  };
  const trace = useAnswer('page/trace', asked, { enabled: Boolean(url) });
  return (
    <Page title="Trace" about="A request's way through the config, with the line behind each step. Nothing is sent.">
      <TraceForm key={JSON.stringify(asked)} asked={asked} />
      {url ? (
        <Answer of={trace}>{(found) => <TraceResult trace={found} />}</Answer>
      ) : (
        <Empty title="Where would a request go?">
          Say who calls and give a URL. <code>ingress</code> is a caller from outside, and <code>tcp://HOST:PORT</code>{' '}
          a plain connection.
        </Empty>
      )}
    </Page>
  );
}
