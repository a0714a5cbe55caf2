import { CircleX, Info, TriangleAlert } from 'lucide-preact';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { useAnswer } from '../api.ts';
import { sentence } from '../format.ts';
import { SourceLink } from './source-link.tsx';

export const SEVERITIES = {
  error: { tone: 'bad', Icon: CircleX },
  warning: { tone: 'warn', Icon: TriangleAlert },
  info: { tone: 'info', Icon: Info },
};

function Excerpt({ finding: { excerpt = '', line, column = 1, length = 1 } }: { readonly finding: Diagnostic }): VNode {
  return (
    <div class="code excerpt">
      <div data-line={line}>
        {excerpt.slice(0, column - 1).trimStart()}
        <mark>{excerpt.slice(column - 1, column - 1 + length)}</mark>
        {excerpt.slice(column - 1 + length)}
      </div>
    </div>
  );
}

function Finding({ finding }: { readonly finding: Diagnostic }): VNode {
  const { severity, code, message, object, file, note, help, excerpt } = finding;
  const { tone, Icon } = SEVERITIES[severity];
  const [isOpen, setOpen] = useState(false);
  const { data } = useAnswer('page/code', { code }, { enabled: isOpen });
  return (
    <article class="card finding">
      <Icon class={`tone ${tone}`} role="img" aria-label={severity} aria-hidden={false} />
      <div>
        <header>
          <button
            type="button"
            class={`badge ${tone}`}
            title="What this code means"
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          >
            {code}
          </button>
          {file && <span class="muted">{object}</span>}
          <SourceLink place={finding} />
        </header>
        <p class="message">{sentence(message)}</p>
        {excerpt && <Excerpt finding={finding} />}
        {note && <p class="muted">{sentence(note)}</p>}
        {help && (
          <p>
            <b class="tone good">Fix</b> {sentence(help)}
          </p>
        )}
        {isOpen && data && <p class="note">{data.help ?? 'There is no more to say about this code.'}</p>}
      </div>
    </article>
  );
}

export const Findings = ({ of }: { readonly of: readonly Diagnostic[] }): VNode => (
  <div class="stack">
    {of.map((finding, at) => (
      <Finding key={`${at} ${finding.code}`} finding={finding} />
    ))}
  </div>
);
