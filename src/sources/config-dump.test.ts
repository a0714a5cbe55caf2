import { expect, test } from 'vitest';
import { readConfigDump, separateDumps } from './config-dump.ts';

const admin = (type: string, fields: object) => ({ '@type': `type.googleapis.com/envoy.admin.v3.${type}`, ...fields });
const unknown = { '@type': 'type.googleapis.com/vendor.Filter', some_field: [1] };
const listener = {
  name: 'l',
  field_of_the_future: true,
  traffic_direction: 'SIDEWAYS',
  filter_chains: [{ filters: [{ name: 'f', typed_config: unknown }] }],
};
const dump = JSON.stringify(
  {
    configs: [
      admin('BootstrapConfigDump', {
        bootstrap: {
          node: {
            id: 'sidecar~10.0.0.1~web-1.shop~shop.svc.cluster.local',
            metadata: { ISTIO_VERSION: '1.12.0', LABELS: { app: 'web' } },
          },
        },
      }),
      admin('ListenersConfigDump', {
        dynamic_listeners: [
          { name: 'l', active_state: { listener } },
          { name: 'bad', error_state: { details: 'no such filter' } },
        ],
      }),
    ],
  },
  null,
  1,
);

test('a dump becomes canonical, and keeps what the schema lacks', () => {
  const { identity, served, diagnostics } = readConfigDump('dump.json', dump);
  expect(identity).toMatchObject({
    id: 'web-1.shop',
    namespace: 'shop',
    role: 'sidecar',
    ips: ['10.0.0.1'],
    labels: { app: 'web' },
  });
  expect(served.listeners).toEqual([
    [
      {
        name: 'l',
        field_of_the_future: true,
        trafficDirection: 'SIDEWAYS',
        filterChains: [{ filters: [{ name: 'f', typedConfig: unknown }] }],
      },
    ],
  ]);
  expect(diagnostics).toMatchObject([{ code: 'rejected-in-dump', message: expect.stringContaining('no such filter') }]);
});

test('one that is cut short is refused at its last line', () => {
  const text = dump.split('\n').slice(0, 8).join('\n');
  expect(() => readConfigDump('dump.json', text)).toThrow(
    expect.objectContaining({ diagnostic: expect.objectContaining({ code: 'bad-dump', line: 8 }) }),
  );
});

test('a typographic quote is named, with its line', () => {
  expect(() => readConfigDump('dump.json', dump.replace('"bootstrap"', '“bootstrap”'))).toThrow(
    expect.objectContaining({
      diagnostic: expect.objectContaining({ message: expect.stringContaining('typographic'), line: 5 }),
    }),
  );
});

test('one that lies among manifests is not taken for input', () => {
  const [found, manifest] = [
    { name: 'dump.json', text: dump, incidental: true },
    { name: 'a.yaml', text: 'kind: Service' },
  ];
  expect(separateDumps([found, manifest])).toEqual({ dumps: [], manifests: [manifest] });
  expect(separateDumps([{ ...found, incidental: false }, manifest]).dumps).toHaveLength(1);
});

test('a duplicate key gets a warning at its line, and the later value counts', () => {
  const text = dump.replace('"app": "web"', '"app": "old",\n"\\u0061pp" : "web"');
  const { identity, diagnostics } = readConfigDump('dump.json', text);
  expect(identity.labels).toEqual({ app: 'web' });
  expect(diagnostics[0]).toMatchObject({
    code: 'duplicate-key',
    severity: 'warning',
    file: 'dump.json',
    line: 12,
    column: 1,
  });
});
