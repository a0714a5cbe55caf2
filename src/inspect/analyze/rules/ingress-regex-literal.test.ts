import { it } from 'vitest';
import { ruleTester } from '../../../../test/support/analyze.ts';
import { ingressClass, nginx, rule, specific } from '../../../../test/support/ingress.ts';

const { fires, isQuiet } = ruleTester('ingress-regex-literal');
const store = { rules: [rule('a.test', specific('/store/(.+)'))] };
const rewritten = nginx('a', { 'rewrite-target': '/$1' }, store);

it('gives the rule that istiod needs', () => {
  fires([ingressClass('nginx'), rewritten], ['literal text', '"regex":"(?i)(?:/store/(.+)).*"', '"rewrite":"/\\\\1"']);
});

it('asks for use-regex where glassmesh would honour it', () => {
  fires(nginx('a', {}, store), ['use-regex: "true"'], { target: 'glassmesh' });
  isQuiet(rewritten, { target: 'glassmesh' });
});
