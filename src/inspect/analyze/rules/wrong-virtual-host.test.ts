import { it } from 'vitest';
import { edgeRoutes, mergeHost, onGateway, ruleTester, toWeb } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('wrong-virtual-host');

const named = (vhost) => onGateway(mergeHost(undefined, { vhost }));

it('explains a glob, a missing port and a port in a domain', () => {
  fires(named({ name: '*.example.com:80' }), ['no wildcard or glob', '"shop.example.com:80"']);
  fires(named({ name: 'shop.example.com' }), ['set vhost.name to "shop.example.com:80"']);
  fires(named({ domainName: 'shop.example.com:80' }), ['domainName to "shop.example.com"']);
  fires(named({ name: 'shop.exmaple.com:80' }), ['did you mean "shop.example.com:80"']);
});

it('says into which host a name was folded', () => {
  const both = edgeRoutes('blog', [{ route: toWeb() }], { hosts: ['blog.example.com', 'news.example.com'] });
  fires(
    [both, named({ name: 'news.example.com:80' })],
    ['folded into "blog.example.com:80"', 'domainName: "news.example.com"'],
  );
  isQuiet([both, named({ domainName: 'news.example.com' })]);
});
