import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { SourceView } from '../../server/dashboard/source.ts';
import { useAnswer } from '../api.ts';
import { route } from '../route.ts';
import { Answer } from './answer.tsx';
import { Panel } from './panel.tsx';
import { NO_SOURCE } from './source-link.tsx';

function painted(line: string): ComponentChildren {
  if (line.trimStart().startsWith('#')) return <span class="muted">{line}</span>;
  const [, indent, key, rest] = /^([ -]{0,200})("?[\w@./-]+"?)(:(?: .*)?)$/.exec(line) ?? [];
  return key
    ? [
        indent,
        <span key="key" class="key">
          {key}
        </span>,
        rest,
      ]
    : line;
}

function Lines({ view: { line, firstLine, lines, file } }: { readonly view: SourceView }): VNode {
  const marked = useRef<HTMLDivElement>(null);
  useEffect(() => marked.current?.scrollIntoView({ block: 'center' }), [line, file, firstLine]);
  return (
    <div class="code">
      {lines.map((text, at) => {
        const own = firstLine + at;
        return (
          <div key={own} data-line={own} aria-current={own === line} ref={own === line ? marked : undefined}>
            {painted(text)}
          </div>
        );
      })}
    </div>
  );
}

export function SourcePanel(): VNode {
  const { file, line, object, path } = route().params;
  const source = useAnswer('page/source', { file, line, object, path });
  const { data } = source;
  return (
    <Panel
      label="Source"
      title={<code>{data?.file ? `${data.file}:${data.line}` : (file ?? object)}</code>}
      closes={NO_SOURCE}
    >
      <Answer of={source}>{(view) => <Lines view={view} />}</Answer>
    </Panel>
  );
}
