import { RE2JS, RE2JSException } from 're2js';
import type { Syntax } from '../syntax.ts';

export const regex: Syntax = (pattern) => {
  try {
    RE2JS.compile(pattern);
    return undefined;
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    return `is not a valid RE2 regex: ${error.message.replace('error parsing regexp: ', '').slice(0, 200)}`;
  }
};
