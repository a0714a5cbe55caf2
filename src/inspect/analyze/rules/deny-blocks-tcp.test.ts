import { expect, it } from 'vitest';
import { findings, ruleTester } from '../../../../test/support/analyze.ts';
import { operation, policy, source } from '../../../../test/support/policies.ts';

const { fires, isQuiet } = ruleTester('deny-blocks-tcp');

const everywhere = (rule: object) => policy('all', 'DENY', [rule], { selector: undefined });
const POST = { methods: ['POST'] };

it("names the ports, in place of reading's general warning", () => {
  fires(everywhere(operation(POST)), ['warning', 'every connection on TCP port 5432 of db.shop', 'ports: ["8080"]']);
  expect(findings(everywhere(operation(POST))).map(({ code }) => code)).not.toContain('doubtful-value');
  fires(everywhere({ ...source({ namespaces: ['bank'] }), ...operation({ ...POST, ports: ['5432'] }) }), [
    'the callers that it names',
  ]);
  fires(everywhere(source({ notRequestPrincipals: ['*'] })), ['5432']);
});

it('is only a note while there is no TCP port', () => {
  fires(policy('web', 'DENY', [operation(POST)]), ['info']);
});

it('is quiet for a rule that names HTTP ports, or that means the TCP port', () => {
  isQuiet(everywhere(operation({ ...POST, ports: ['8080'] })));
  isQuiet(everywhere(operation({ ...POST, notPorts: ['5432'] })));
  isQuiet(everywhere({ to: [{ operation: POST }, { operation: { ports: ['5432'] } }] }));
  isQuiet(everywhere(source({ namespaces: ['bank'] })));
});
