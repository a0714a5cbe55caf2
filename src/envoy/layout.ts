// What the encoder needs to know of each type, worked out for the fields that are in use.
import { WireType } from '@bufbuild/protobuf/wire';
import { envoySchema } from './envoy-schema.ts';
import { hasPresence, zeroOf } from './scalar.ts';
import type { Field, MessageType } from './schema.ts';
import { JSON_FORMS, type JsonForm } from './well-known.ts';
import { scalarWireType, wireTypeOf } from './wire.ts';
import { tagOf } from './writer.ts';

/** How a field's value, or each of its items, is written. */
export interface Item {
  readonly tag: number;
  /** A scalar's name, such as `uint32`. An enum is an `int32` with `numbers`, and a message has a `layout`. */
  readonly scalar: string;
  readonly numbers: ReadonlyMap<string, number> | undefined;
  readonly layout: Layout | undefined;
}

export interface Slot {
  readonly number: number;
  readonly shape: 'one' | 'list' | 'packed' | 'map';
  readonly item: Item;
  readonly mapKey: Item | undefined;
  /** The value that is left out. */
  readonly zero: unknown;
}

/** How many of its latest values each message type remembers. */
const RECENT_VALUES = 16;

export class Layout {
  readonly type: MessageType;
  readonly form: JsonForm | undefined;
  /** The size of its last value, from which that of the next is guessed. */
  lastSize = 0;
  /**
   * Most parts of a resource are either its own or in every resource like it. So bytes are kept only for a value that
   * comes again soon, which costs far less, in time and in memory, than to keep them for each.
   */
  readonly recent: unknown[] = new Array(RECENT_VALUES).fill(undefined);
  readonly recentBytes: (Uint8Array | undefined)[] = [...this.recent] as undefined[];
  #oldest = 0;
  readonly #slots = new Map<string, Slot>();

  constructor(typeName: string) {
    this.type = envoySchema.message(typeName);
    this.form = JSON_FORMS.get(typeName);
  }

  slot(key: string): Slot {
    return this.#slots.get(key) ?? this.#addSlot(key);
  }

  remember(value: unknown): void {
    this.recent[this.#oldest] = value;
    this.recentBytes[this.#oldest] = undefined;
    this.#oldest = (this.#oldest + 1) % RECENT_VALUES;
  }

  #addSlot(key: string): Slot {
    const field = this.type.byName.get(key);
    if (field?.jsonName !== key) throw new Error(`${this.type.name} has no field ${key}`);
    const slot = slotOf(field);
    this.#slots.set(key, slot);
    return slot;
  }
}

const layouts = new Map<string, Layout>();

export function layoutOf(typeName: string): Layout {
  const layout = layouts.get(typeName) ?? new Layout(typeName);
  layouts.set(typeName, layout);
  return layout;
}

const itemOf = (tag: number, { kind, type }: Pick<Field, 'kind' | 'type'>): Item => ({
  tag,
  scalar: kind === 'enum' ? 'int32' : type,
  numbers: kind === 'enum' ? envoySchema.enum(type).numbers : undefined,
  layout: kind === 'message' ? layoutOf(type) : undefined,
});

function slotOf(field: Field): Slot {
  const { number, mapKey, list } = field;
  const wireType = wireTypeOf(field);
  return {
    number,
    shape: mapKey ? 'map' : !list ? 'one' : wireType === WireType.LengthDelimited ? 'list' : 'packed',
    item: itemOf(tagOf(mapKey ? 2 : number, wireType), field),
    mapKey: mapKey ? itemOf(tagOf(1, scalarWireType(mapKey)), { kind: 'scalar', type: mapKey }) : undefined,
    zero: hasPresence(field) ? undefined : zeroOf(envoySchema, field),
  };
}
