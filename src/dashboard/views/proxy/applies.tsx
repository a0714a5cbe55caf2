import type { VNode } from 'preact';
import { useAnswer } from '../../api.ts';
import { sentence, shortHost } from '../../format.ts';
import { Answer } from '../../parts/answer.tsx';
import { useSome } from '../../parts/some.tsx';
import { SourceLink } from '../../parts/source-link.tsx';

/** What `describe` says of a workload. */
export function Applies({ proxy }: { readonly proxy: string }): VNode {
  const description = useAnswer('page/describe', { proxy });
  const [objects, more] = useSome(description.data?.objects ?? [], 50);
  return (
    <Answer of={description}>
      {({ role, serviceAccount, ips, labels, ports, istioVersion }) => (
        <>
          <dl class="card padded facts">
            <dt>Role</dt>
            <dd>
              {role}
              {istioVersion && `, as Istio ${istioVersion}`}
            </dd>
            <dt>Service account</dt>
            <dd>{serviceAccount}</dd>
            <dt>Addresses</dt>
            <dd>{ips.join(', ')}</dd>
            <dt>Labels</dt>
            <dd class="chips">
              {Object.entries(labels).map(([name, value]) => (
                <code key={name} class="chip">
                  {name}={value}
                </code>
              ))}
            </dd>
          </dl>
          <table class="card list" aria-label="Ports">
            <thead>
              <tr>
                <th>Port</th>
                <th>Protocol</th>
                <th>TLS</th>
                <th>Serves</th>
                <th>Source</th>
              </tr>
            </thead>
            <tbody>
              {ports.map(({ port, protocol, tls, serves, origins }, at) => (
                <tr key={at}>
                  <td>{port || 'any other'}</td>
                  <td>{protocol}</td>
                  <td>{tls}</td>
                  <td>{serves.map(shortHost).join(', ')}</td>
                  <td>
                    <span class="chips">
                      {origins.map((origin) => (
                        <SourceLink key={origin.object} place={origin} />
                      ))}
                    </span>
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
          <table class="card list" aria-label="Objects">
            <thead>
              <tr>
                <th>Object</th>
                <th>What it does here</th>
                <th>Source</th>
              </tr>
            </thead>
            <tbody>
              {objects.map((each) => (
                <tr key={each.object}>
                  <td>
                    {each.object} {each.withheld && <span class="badge bad">withheld</span>}
                  </td>
                  <td>{sentence(shortHost(each.effect))}</td>
                  <td>
                    <SourceLink place={each} />
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
          {more}
        </>
      )}
    </Answer>
  );
}
