import { it } from 'vitest';
import { insert, onGateway, onRequest, onResponse, ruleTester } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('lua-reads-body');

it('gives the line', () => {
  fires(onGateway(insert(onResponse('a', 'local all = h:body()'))), ['info', 'response body', 'line 2']);
});

it('is quiet for chunks, comments and text', () => {
  isQuiet(onGateway(insert(onRequest('a', 'for _ in h:bodyChunks() do h:logInfo("h:body()") end -- h:body()'))));
});
