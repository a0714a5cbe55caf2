import { RE2JSException, RE2Set } from 're2js';

/** Why RE2 would refuse a pattern. A set parses what is added and compiles only later, so `(a{99}){9}` costs no more than its text. */
export function regexFault(pattern: string): string | undefined {
  try {
    new RE2Set().add(pattern);
    return undefined;
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    return error.message.replace('error parsing regexp: ', '').slice(0, 200);
  }
}
