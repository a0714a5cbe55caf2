import type { EnumRow, FieldOptions, FieldRow, MessageRow, Tables } from './tables.ts';

export interface EnumType extends Omit<EnumRow, 'values'> {
  readonly name: string;
  readonly numbers: ReadonlyMap<string, number>;
  /** The first name of each number. */
  readonly names: ReadonlyMap<number, string>;
}

export interface Field extends FieldOptions {
  readonly number: number;
  /** As in the .proto file. */
  readonly name: string;
  /** The key in canonical JSON. */
  readonly jsonName: string;
  /** Of the value, or of each item of a list or map. */
  readonly kind: 'scalar' | 'enum' | 'message';
  /** A scalar's name, such as `uint32`, or the full name of a message or enum. */
  readonly type: string;
}

export interface MessageType extends Omit<MessageRow, 'fields'> {
  readonly name: string;
  /** In the order of their declaration. */
  readonly fields: readonly Field[];
  /** By either of a field's names. */
  readonly byName: ReadonlyMap<string, Field>;
}

export const camelCase = (name: string): string => name.replace(/_+(.?)/g, (_, next: string) => next.toUpperCase());

/** A set of protobuf types, each parsed when it is first asked for. */
export class Schema {
  readonly #tables: Tables;
  readonly #messages = new Map<string, MessageType>();
  readonly #enums = new Map<string, EnumType>();

  constructor(tables: Tables) {
    this.#tables = tables;
  }

  messageNames(): string[] {
    return Object.keys(this.#tables.messages);
  }

  enumNames(): string[] {
    return Object.keys(this.#tables.enums);
  }

  has(name: string): boolean {
    return Object.hasOwn(this.#tables.messages, name) || Object.hasOwn(this.#tables.enums, name);
  }

  /** For a name that came from outside. */
  find(name: string): MessageType | undefined {
    return this.#messages.get(name) ?? (Object.hasOwn(this.#tables.messages, name) ? this.#parse(name) : undefined);
  }

  message(name: string): MessageType {
    const type = this.find(name);
    if (!type) throw new Error(`no message type is called ${name}`);
    return type;
  }

  enum(name: string): EnumType {
    let type = this.#enums.get(name);
    if (!type) {
      const { values, ...rest }: EnumRow = JSON.parse(this.#tables.enums[name] as string);
      const entries = Object.entries(values);
      const names = new Map(entries.toReversed().map(([key, number]) => [number, key]));
      type = { name, numbers: new Map(entries), names, ...rest };
      this.#enums.set(name, type);
    }
    return type;
  }

  #parse(name: string): MessageType {
    const row: MessageRow = JSON.parse(this.#tables.messages[name] as string);
    const fields = row.fields.map((field) => this.#field(field));
    const byName = new Map<string, Field>();
    for (const field of fields) byName.set(field.name, field).set(field.jsonName, field);
    const type = {
      name,
      fields,
      byName,
      requiredOneofs: row.requiredOneofs,
      deprecated: row.deprecated,
      newer: row.newer,
    };
    this.#messages.set(name, type);
    return type;
  }

  // Every field gets every key, in one order, so that the code that walks them sees one shape.
  #field([number, name, type, options = {}]: FieldRow): Field {
    const { jsonName = camelCase(name), list, mapKey, oneof, optional, disallowed, newer, rules } = options;
    const kind = type in this.#tables.messages ? 'message' : type in this.#tables.enums ? 'enum' : 'scalar';
    return { number, name, jsonName, kind, type, list, mapKey, oneof, optional, disallowed, newer, rules };
  }
}
