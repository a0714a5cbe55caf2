import { readsWholeBody, scriptsIn } from '../lua.ts';
import { messagesOf } from '../messages.ts';
import type { Rule } from '../rule.ts';
import { atValue } from '../survey.ts';
import { titleOf } from '../words.ts';

export const luaReadsBody: Rule = {
  code: 'lua-reads-body',
  severity: 'info',
  explanation: `A Lua script calls body(), which holds the request or response until all of it has arrived. That costs
    memory and latency, and a body over the buffer limit, 1 MiB by default, fails with 413 or 500. bodyChunks() reads it
    as it passes.`,
  *check({ runs }) {
    for (const { patch } of runs) {
      for (const { calls, path } of scriptsIn(messagesOf(patch))) {
        const call = calls.find(readsWholeBody);
        if (!call) continue;
        yield {
          ...atValue(patch, path),
          message: `the Lua in ${titleOf(patch)} reads the whole ${call.phase ?? 'message'} body with body() on its line ${call.line}, so Envoy buffers it, and fails one that is over the buffer limit`,
          help: 'use bodyChunks() to read it as it passes, or call body() only for the paths and sizes that need it',
        };
      }
    }
  },
};
