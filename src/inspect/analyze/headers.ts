import { byIdentity } from '../../base/cached.ts';
import type { FieldPath } from '../../base/diagnostic.ts';
import type { Envoy, VirtualHost } from '../../envoy/types.ts';
import type { Patch } from '../../view/patch.ts';
import { type Phase, scriptsIn } from './lua.ts';
import { type Message, messagesOf, ofType } from './messages.ts';

/** Something that a patch does with a header. */
export interface HeaderUse {
  readonly phase: Phase;
  /** In lower case. */
  readonly name: string;
  readonly action: 'add' | 'set' | 'remove' | 'read';
  /** Where it is a constant. */
  readonly value?: string;
  readonly path: FieldPath;
}

const PHASES = ['request', 'response'] as const;
const LUA_ACTIONS = new Map<string, HeaderUse['action']>([
  ['add', 'add'],
  ['replace', 'set'],
  ['remove', 'remove'],
  ['get', 'read'],
]);

function addition(phase: Phase, option: Envoy<'envoy.config.core.v3.HeaderValueOption'>, path: FieldPath): HeaderUse[] {
  const { header, append, appendAction } = option;
  // It gives way to any other writer, so it clashes with none.
  if (appendAction === 'ADD_IF_ABSENT') return [];
  const action = append === false || appendAction ? 'set' : 'add';
  return [{ phase, name: header?.key ?? '', action, value: header?.value ?? '', path }];
}

function inRoutes({ type, value, path }: Message): HeaderUse[] {
  if (!type.startsWith('envoy.config.route.v3.')) return [];
  return PHASES.flatMap((phase) => {
    const [adds, removes] = [`${phase}HeadersToAdd`, `${phase}HeadersToRemove`] as const;
    const edits = value as VirtualHost;
    return [
      ...(edits[adds] ?? []).flatMap((option, at) => addition(phase, option, [...path, adds, at])),
      ...(edits[removes] ?? []).map(
        (name, at): HeaderUse => ({ phase, name, action: 'remove', path: [...path, removes, at] }),
      ),
    ];
  });
}

function inMutations(messages: readonly Message[]): HeaderUse[] {
  return ofType(messages, 'envoy.extensions.filters.http.header_mutation.v3.Mutations').flatMap(({ value, path }) =>
    PHASES.flatMap((phase) =>
      (value[`${phase}Mutations`] ?? []).flatMap(({ append, remove }, at): HeaderUse[] => {
        const own = [...path, `${phase}Mutations`, at];
        return append
          ? addition(phase, append, own)
          : remove
            ? [{ phase, name: remove, action: 'remove', path: own }]
            : [];
      }),
    ),
  );
}

function inLua(messages: readonly Message[]): HeaderUse[] {
  return scriptsIn(messages).flatMap(({ calls, path }) =>
    calls.flatMap(({ name: method, receiver, args: [name, value], phase }) => {
      const action = LUA_ACTIONS.get(method);
      return action && receiver === 'headers' && name && phase ? [{ phase, name, action, value, path }] : [];
    }),
  );
}

export const headerUsesOf = byIdentity((patch: Patch): readonly HeaderUse[] => {
  const messages = messagesOf(patch);
  const uses = [...messages.flatMap(inRoutes), ...inMutations(messages), ...inLua(messages)];
  return uses.map((use) => ({ ...use, name: use.name.toLowerCase() }));
});

export const writes = ({ action }: HeaderUse): boolean => action === 'add' || action === 'set';

export const sameHeader = (a: HeaderUse, b: HeaderUse): boolean => a.phase === b.phase && a.name === b.name;
