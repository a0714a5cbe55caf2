import { expect, test } from 'vitest';
import { capturesInbound, capturesOutbound } from './capture.ts';

function sidecar(settings = {}, metadata = {}) {
  const annotations = Object.entries(settings).map(([name, value]) => [`traffic.sidecar.istio.io/${name}`, value]);
  return { role: 'sidecar', metadata, annotations: Object.fromEntries(annotations) };
}

test.each([
  [{}, true],
  [{ excludeInboundPorts: '22, 80' }, false],
  [{ includeInboundPorts: '443' }, false],
  [{ includeInboundPorts: '' }, false],
])('inbound port 80 with %j: %s', (settings, captured) => {
  expect(capturesInbound(sidecar(settings), 80)).toBe(captured);
});

test.each([
  [{}, true],
  [{ excludeOutboundPorts: '80' }, false],
  [{ excludeOutboundIPRanges: 'fd00::/8, 10.0.0.0/8' }, false],
  [{ excludeOutboundIPRanges: '10.0.0.0/99,nonsense' }, true],
  [{ includeOutboundIPRanges: '172.16.0.0/12' }, false],
  [{ includeOutboundIPRanges: '', includeOutboundPorts: '80' }, true],
])('outbound to 10.1.2.3:80 with %j: %s', (settings, captured) => {
  expect(capturesOutbound(sidecar(settings), { host: '10.1.2.3', port: 80 })).toBe(captured);
});

test('gateways capture nothing, and nor do sidecars without interception', () => {
  expect(capturesInbound({ ...sidecar(), role: 'gateway' }, 80)).toBe(false);
  expect(capturesInbound(sidecar({}, { INTERCEPTION_MODE: 'NONE' }), 80)).toBe(false);
});
