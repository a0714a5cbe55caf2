import { scriptsIn } from '../lua.ts';
import { messagesOf } from '../messages.ts';
import type { Rule } from '../rule.ts';
import { atValue } from '../survey.ts';
import { listOf, titleOf } from '../words.ts';

const isLibrary = (name: string | undefined): boolean => name === 'os' || name === 'io';

export const luaUsesSystem: Rule = {
  code: 'lua-uses-system',
  severity: 'info',
  explanation: `A Lua script uses the os or io library. Those run with the proxy's rights, and a call that blocks stalls
    every request on that worker thread. Use the handle's own methods: timestamp() for the time, logInfo() for output, and
    httpCall() for data.`,
  *check({ runs }) {
    for (const { patch } of runs) {
      for (const { calls, path } of scriptsIn(messagesOf(patch))) {
        const uses = calls.flatMap(({ name, receiver, args: [first], line }) => {
          if (isLibrary(receiver)) return `${receiver}.${name} on its line ${line}`;
          return name === 'require' && isLibrary(first) ? `require "${first}" on its line ${line}` : [];
        });
        if (!uses.length) continue;
        yield {
          ...atValue(patch, path),
          message: `the Lua in ${titleOf(patch)} calls ${listOf(uses, 4)}, which has the proxy's rights, and stalls its worker thread while it blocks`,
          help: "use the handle's timestamp(), logInfo() or httpCall() instead, or put the data in the script",
        };
      }
    }
  },
};
