import { expect, test } from 'vitest';
import { protocolOfPort } from './protocol.ts';

test.each([
  [{ name: 'http-web' }, 'HTTP'],
  [{ name: 'grpc-web-api' }, 'GRPC-Web'],
  [{ name: 'httpish' }, 'AUTO'],
  [{ name: 'tcp', appProtocol: 'HTTP2' }, 'HTTP2'],
  [{ name: 'http', appProtocol: 'unheard-of' }, 'AUTO'],
  [{ appProtocol: 'kubernetes.io/wss' }, 'HTTPS'],
  [{ name: 'http', protocol: 'UDP' }, 'UDP'],
  [{ name: 'db', port: 3306 }, 'TCP'],
  [{ name: 'http', port: 3306 }, 'HTTP'],
])('the port %j speaks %s', (port, protocol) => {
  expect(protocolOfPort({ port: 80, targetPort: 80, protocol: 'TCP', ...port })).toBe(protocol);
});
