import { it } from 'vitest';
import { edgeRoutes, ruleTester, toWeb, WEB } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('missing-gateway');

const blog = (spec, metadata) =>
  edgeRoutes('blog', [{ route: toWeb({ host: WEB }) }], { hosts: ['blog.example.com'], ...spec }, metadata);

it('lists the Gateways, and gives the full name', () => {
  fires(blog({ gateways: ['pubilc'] }), ['error', 'the Gateways are shop/public']);
  fires(blog({}, { namespace: 'blog' }), ['blog/public', 'write it as shop/public']);
});

it('sees hosts that the Gateway does not serve, and routes that its pods do not see', () => {
  fires(blog({ hosts: ['blog.example.org'] }), ['only *.example.com']);
  fires(blog({ exportTo: ['.'] }), ['add istio-system to spec.exportTo']);
});

it('is quiet for the full name and for the mesh', () => {
  isQuiet(blog({ gateways: ['shop/public', 'mesh'] }, { namespace: 'blog' }));
});
