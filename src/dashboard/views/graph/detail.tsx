import type { VNode } from 'preact';
import { shortHost } from '../../format.ts';
import { Panel } from '../../parts/panel.tsx';
import { ProxyLinks } from '../../parts/some.tsx';
import { SourceLink } from '../../parts/source-link.tsx';
import { linkTo } from '../../route.ts';
import { proxiesOf } from './box.tsx';
import { Calls } from './calls.tsx';
import type { Box, Call } from './model.ts';
import { Modes } from './tls.tsx';

export function Detail({ box, calls }: { readonly box: Box; readonly calls: readonly Call[] }): VNode {
  const own = calls.filter(({ from, to }) => from === box.id || to === box.id);
  const ids = [...proxiesOf(box)];
  const caller = ids[0] && <a href={linkTo('trace', { from: ids[0] })}>Trace a request from it</a>;
  return (
    <Panel label={box.kind} title={shortHost(box.id)} controls={caller} closes={{ node: undefined }}>
      <div class="padded stack">
        <dl class="facts">
          {ids.length > 0 && [
            <dt key="a">Proxies</dt>,
            <dd key="b">
              <ProxyLinks ids={ids} />
            </dd>,
          ]}
          {box.mtls.length > 0 && [
            <dt key="c">Mutual TLS</dt>,
            <dd key="d">
              <Modes of={box.mtls} />
            </dd>,
          ]}
          {box.object && [
            <dt key="e">Source</dt>,
            <dd key="f">
              <SourceLink place={box} />
            </dd>,
          ]}
        </dl>
        {own.length > 0 && <Calls calls={own} />}
      </div>
    </Panel>
  );
}
