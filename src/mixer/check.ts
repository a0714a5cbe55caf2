import { isHeaderValue, type Refusal, undecided } from '../view/mixer/verdicts.ts';
import type { CheckNothing, ListEntry } from './api.ts';
import type { Engine, Program } from './engine.ts';
import type { ReadyRule, Subject } from './program.ts';
import { messageOf } from './running-handler.ts';

interface HeaderChange {
  clears: boolean;
  values: string[];
}

/** What all the rules together do to each header. */
export type HeaderChanges = Readonly<Record<'request' | 'response', Map<string, HeaderChange>>>;

export type CheckResult = { readonly refusal: Refusal } | { readonly changes?: HeaderChanges };

const isRefusing = (status: unknown): status is number =>
  Number.isInteger(status) && Number(status) >= 300 && Number(status) < 600;

async function refusalBy(
  engine: Engine,
  { rule, variants }: ReadyRule,
  subject: Subject,
): Promise<Refusal | undefined> {
  const matching = variants.filter(({ matches }) => matches(subject));
  if (matching.length && rule.isUndecidable) return undecided(rule.id);
  for (const at of matching[0]?.actions.keys() ?? []) {
    for (const { action, instance } of matching.flatMap(({ actions }) => actions[at] ?? [])) {
      const handler = await engine.handlerOf(action).handler;
      if (!handler.check) throw new Error(`the adapter ${action.handler.adapter} makes no checks`);
      const verdict = await handler.check(instance(subject) as CheckNothing | ListEntry);
      if (verdict.allow !== true)
        return {
          status: isRefusing(verdict.status) ? verdict.status : 403,
          message: String(verdict.message ?? 'refused'),
        };
      if (!verdict.output || !action.name) continue;
      subject.outputs ??= new Map();
      for (const [key, value] of Object.entries(verdict.output))
        subject.outputs.set(`${rule.id} ${action.name}.output.${key}`, String(value));
    }
  }
  return undefined;
}

function edit({ variants }: ReadyRule, subject: Subject, changes: HeaderChanges): void {
  for (const { on, name, clears, values } of variants.find(({ matches }) => matches(subject))?.edits ?? []) {
    const texts = values.map((value) => String(value(subject))).filter(Boolean);
    if (!texts.every(isHeaderValue)) throw new Error(`a value for ${name} has a control character`);
    const before = clears ? undefined : changes[on].get(name);
    changes[on].set(name, { clears: before?.clears ?? clears, values: [...(before?.values ?? []), ...texts] });
  }
}

/** The first handler that refuses sets the answer. Whatever fails on the way refuses too. */
export async function check(engine: Engine, program: Program, subject: Subject): Promise<CheckResult> {
  let current: ReadyRule | undefined;
  try {
    for (current of program.rules) {
      const refusal = await refusalBy(engine, current, subject);
      if (refusal) return { refusal };
    }
    if (!program.edits.length) return {};
    const changes: HeaderChanges = { request: new Map(), response: new Map() };
    for (current of program.edits) edit(current, subject, changes);
    return { changes };
  } catch (error) {
    const { rule } = current as ReadyRule;
    engine.warn(rule, `a request was refused, since its check cannot be decided: ${messageOf(error)}`);
    return { refusal: undecided(rule.id) };
  }
}
