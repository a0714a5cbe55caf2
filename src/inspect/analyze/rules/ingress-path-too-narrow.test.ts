import { it } from 'vitest';
import { ruleTester } from '../../../../test/support/analyze.ts';
import { alb, istioIngress, nginx, rule, specific } from '../../../../test/support/ingress.ts';

const { fires, isQuiet } = ruleTester('ingress-path-too-narrow');
const OURS = { target: 'glassmesh' } as const;
const docs = { rules: [rule('a.test', specific('/docs'))] };

it('says that a plain path is exact', () => {
  fires(istioIngress('a', docs), ['is an exact match', '/docs/ or /docs/more', 'pathType: Prefix']);
  fires(alb('a', {}, docs), ['unless it has a wildcard'], OURS);
});

it('says that .* takes only whole elements', () => {
  fires(istioIngress('a', { rules: [rule('a.test', specific('/report.*'))] }), ['not /reportmore']);
});

it('is quiet where the path is a prefix', () => {
  isQuiet(istioIngress('a', { rules: [rule('a.test', specific('/docs/*'), specific('/delay/.*'))] }));
  isQuiet(nginx('a', {}, docs), OURS);
});
