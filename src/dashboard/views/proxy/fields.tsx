import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { type FieldPath, formatPath } from '../../../base/diagnostic.ts';
import type { BlamedField, BlamedResource } from '../../../inspect/blame/blame.ts';
import type { Part } from '../../../inspect/picture/parts.ts';
import { useAnswer } from '../../api.ts';
import { sentence, withoutKind } from '../../format.ts';
import { Answer } from '../../parts/answer.tsx';
import { Panel } from '../../parts/panel.tsx';
import { Segments } from '../../parts/segments.tsx';
import { useSome } from '../../parts/some.tsx';
import { NO_SOURCE, placeText, SourceLink, sourceParams } from '../../parts/source-link.tsx';
import { linkWith, route } from '../../route.ts';

/** These have tiles of their own. */
const DRAWN_APART =
  /^(filterChains|defaultFilterChain|listenerFilters|filters|routes|typedConfig\.(httpFilters|routeConfig))\b/;

const indent = (depth: number): { paddingLeft: string } => ({ paddingLeft: `${depth * 2}ch` });
const labelOf = (step: FieldPath[number] | undefined): string => (typeof step === 'number' ? `[${step}]` : `${step}`);

function Field({ field, after }: { readonly field: BlamedField; readonly after: FieldPath }): VNode {
  const { path, value, origins, patches } = field;
  const [origin] = origins;
  const fork = Math.max(
    0,
    path.findIndex((step, at) => step !== after[at]),
  );
  const href = origin && linkWith(sourceParams(origin));
  const Row = href ? 'a' : 'div';
  return (
    <>
      {path.slice(fork, -1).map((step, at) => (
        <div key={at} class="field">
          <span class="key" style={indent(fork + at)}>
            {labelOf(step)}:
          </span>
        </div>
      ))}
      <Row class={`field ${patches ? 'patched' : ''}`} href={href} aria-current={href === location.hash}>
        <span style={indent(path.length - 1)}>
          <span class="key">{labelOf(path.at(-1))}:</span>{' '}
          {typeof value === 'string' ? value.trimEnd().replace(/^(?=.*\n)/, '\n') : JSON.stringify(value)}
        </span>
        <span class="origin" title={origins.map(placeText).join(', ')}>
          {origin ? placeText(origin) : 'default'}
        </span>
      </Row>
    </>
  );
}

function FieldList({ resource, part }: { readonly resource: BlamedResource | undefined; readonly part: Part }): VNode {
  const isWritten = route().params.fields === 'written';
  const own = (resource?.fields ?? [])
    .filter(({ path, origins }) => part.path.every((step, at) => path[at] === step) && (origins.length || !isWritten))
    .map((field) => ({ ...field, path: field.path.slice(part.path.length) }))
    .filter(({ path }) => !DRAWN_APART.test(formatPath(path)));
  const [shown, more] = useSome(own, 300);
  const patches = (resource?.patches ?? []).filter(
    ({ object, patch }) =>
      !part.path.length ||
      own.some((field) => field.patches?.some((each) => each.object === object && each.patch === patch)),
  );
  const list = useRef<HTMLDivElement>(null);
  useEffect(
    () => list.current?.querySelector('[aria-current=true], .patched')?.scrollIntoView({ block: 'nearest' }),
    [],
  );
  return (
    <div class="fields" ref={list}>
      {patches.map((each) => (
        <p key={`${each.object} ${each.patch}`} class="patch-note">
          <b>{withoutKind(each.object)}</b>, patch {each.patch}: {sentence(each.change)}{' '}
          <SourceLink place={{ ...each, path: ['spec', 'configPatches', each.patch] }} />
        </p>
      ))}
      {shown.map((field, at) => (
        <Field key={formatPath(field.path)} field={field} after={shown[at - 1]?.path ?? []} />
      ))}
      {!own.length && <p class="padded muted">No input made any field of this part.</p>}
      {more}
    </div>
  );
}

/** What `blame` says of one part. */
export function FieldsPanel({ proxy, part }: { readonly proxy: string; readonly part: Part }): VNode {
  const field = formatPath(part.path);
  const blame = useAnswer('page/blame', { proxy, ...part.resource, field });
  const controls = (
    <Segments
      label="Which fields"
      name="fields"
      choices={[
        ['', 'All'],
        ['written', 'From input'],
      ]}
    />
  );
  return (
    <Panel label="Fields" title={part.name || 'route'} controls={controls} closes={{ ...NO_SOURCE, part: undefined }}>
      <Answer of={blame}>
        {({ resources }) => <FieldList key={part.resource.name + field} resource={resources[0]} part={part} />}
      </Answer>
    </Panel>
  );
}
