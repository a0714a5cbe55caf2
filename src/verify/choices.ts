// For fields that exclude each other although the API does not make them a oneof.
import { snakeCase } from '../base/words.ts';
import { NONE, type Problems, problem } from './problem.ts';

export function atMostOne<Value>(value: Value, subject: string, ...names: (keyof Value & string)[]): Problems {
  const [first, second] = names.filter((name) => value[name] !== undefined);
  if (!first || !second) return NONE;
  return problem(
    'conflicting-fields',
    `${subject} takes ${snakeCase(first)} or ${snakeCase(second)}, not both`,
    second,
  );
}

export function exactlyOne<Value>(value: Value, subject: string, ...names: (keyof Value & string)[]): Problems {
  if (names.some((name) => value[name] !== undefined)) return atMostOne(value, subject, ...names);
  return problem('field-rule', `${subject} needs one of ${names.map(snakeCase).join(', ')}`);
}
