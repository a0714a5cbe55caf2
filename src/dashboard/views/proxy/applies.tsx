import type { ComponentChildren, VNode } from 'preact';
import { useAnswer } from '../../api.ts';
import { sentence, shortHost } from '../../format.ts';
import { Answer } from '../../parts/answer.tsx';
import { useSome } from '../../parts/some.tsx';
import { SourceLink } from '../../parts/source-link.tsx';

interface TableProps {
  readonly label: string;
  readonly columns: readonly string[];
  readonly children: ComponentChildren;
}

function Table({ label, columns, children }: TableProps): VNode {
  return (
    <table class="card list" aria-label={label}>
      <thead>
        <tr>
          {columns.map((name) => (
            <th key={name}>{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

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
          <Table label="Ports" columns={['Port', 'Protocol', 'TLS', 'Serves', 'Source']}>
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
          </Table>
          <Table label="Objects" columns={['Object', 'What it does here', 'Source']}>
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
          </Table>
          {more}
        </>
      )}
    </Answer>
  );
}
