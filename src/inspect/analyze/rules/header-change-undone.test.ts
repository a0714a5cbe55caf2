import { it } from 'vitest';
import {
  edgeRoutes,
  insert,
  mergeHost,
  mergeManager,
  onGateway,
  onResponse,
  onWeb,
  patch,
  ruleTester,
  toWeb,
} from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('header-change-undone');

const passThrough = mergeManager({ server_header_transformation: 'PASS_THROUGH' });
const inRoute = mergeHost({ response_headers_to_remove: ['Server'] });

it('covers routes, Lua and VirtualServices', () => {
  fires(onGateway(inRoute), ['removes the response header "server"', 'PASS_THROUGH']);
  fires(onWeb(insert(onResponse('a', 'h:headers():replace("server", "x")'), 'SIDECAR_INBOUND')), [
    'sets the response header',
  ]);
  fires(
    edgeRoutes('blog', [{ route: toWeb(), headers: { response: { remove: ['date'] } } }], {
      hosts: ['blog.example.com'],
    }),
    ['VirtualService/shop/blog', '"date"'],
  );
});

it('is quiet with PASS_THROUGH, for other headers and for requests', () => {
  isQuiet([onGateway(inRoute), onGateway(passThrough, 'other')]);
  isQuiet(
    onGateway(mergeHost({ response_headers_to_remove: ['x-powered-by'], request_headers_to_remove: ['server'] })),
  );
});

it("knows the header that a sidecar's decorator adds", () => {
  const remove = (context) => mergeHost({ response_headers_to_remove: ['x-envoy-decorator-operation'] }, {}, context);
  fires(onWeb(remove('SIDECAR_INBOUND')), ['propagate: false']);
  isQuiet(onGateway(remove('GATEWAY')));
  isQuiet(
    onWeb([
      remove('SIDECAR_INBOUND'),
      patch('HTTP_ROUTE', 'MERGE', { context: 'SIDECAR_INBOUND' }, { decorator: { propagate: false } }),
    ]),
  );
});
