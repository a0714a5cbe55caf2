import type { ObjectId } from '../base/diagnostic.ts';
import { ExpressionError } from '../resources/mixer/expression/expression.ts';
import type { Quota } from './api.ts';
import type { Engine, Program } from './engine.ts';
import type { Subject } from './program.ts';
import { messageOf } from './running-handler.ts';

export type Leases = readonly (readonly [handler: ObjectId, lease: string])[];

export async function release(engine: Engine, leases: Leases): Promise<void> {
  for (const [id, lease] of leases) {
    const running = engine.handlerNamed(id);
    try {
      await (await running?.handler)?.release?.(lease);
    } catch (error) {
      running?.warn(`an amount could not be released: ${messageOf(error)}`);
    }
  }
}

/** Charges each quota once, until one is used up. Gives what the request holds, or nothing if it is over a limit. */
export async function allocate(engine: Engine, program: Program, subject: Subject): Promise<Leases | undefined> {
  const leases: [ObjectId, string][] = [];
  const charged = new Set<string>();
  for (const { rule, variants } of program.rules) {
    try {
      for (const { action, instance, amount } of variants.flatMap((each) =>
        each.matches(subject) ? each.actions : [],
      )) {
        const [pair, cost] = [`${action.handler.id} ${action.instance.id}`, amount(subject)];
        if (!cost || charged.has(pair)) continue;
        charged.add(pair);
        const handler = await engine.handlerOf(action).handler;
        if (!handler.allocate) throw new Error(`the adapter ${action.handler.adapter} keeps no quotas`);
        const { granted, lease } = await handler.allocate(instance(subject) as Quota, cost);
        if (!granted) return void (await release(engine, leases));
        if (lease) leases.push([action.handler.id, lease]);
      }
    } catch (error) {
      engine.warn(rule, `a request was not counted: ${messageOf(error)}`);
      // What a caller sent must not get it past a limit.
      if (error instanceof ExpressionError) return void (await release(engine, leases));
    }
  }
  return leases;
}
