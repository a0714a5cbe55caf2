import { it } from 'vitest';
import { extAuthz, insert, lua, onGateway, onRequest, ruleTester } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('order-by-age');

const tagger = (spec = {}) => onGateway(insert(onRequest('tag', 'h:headers():add("x-tenant", "a")')), 'a', spec);

it('warns when an anchor is there only by the order of names', () => {
  const follower = (spec) => onGateway(insert(lua('audit'), 'GATEWAY', {}, 'tag'), 'b', spec);
  fires([tagger(), follower()], ['warning EnvoyFilter/istio-system/b:', 'spec.priority: 1']);
  isQuiet([tagger(), follower({ priority: 1 })]);
});

it('warns when one filter sees what the other does', () => {
  fires(
    [tagger(), onGateway(insert(onRequest('log', 'h:logInfo(h:headers():get("x-tenant"))')), 'b')],
    ['warning', '"x-tenant"'],
  );
  fires([tagger(), onGateway(insert(extAuthz('auth')), 'b')], ['warning', '"auth" may refuse']);
});

it('only informs of independent filters, and is quiet with priorities', () => {
  fires([tagger(), onGateway(insert(), 'b')], ['info']);
  isQuiet([tagger({ priority: -1 }), onGateway(insert(extAuthz('auth')), 'b')]);
});
