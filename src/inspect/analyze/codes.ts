import { RULES } from './rules.ts';
import { STAGE_CODES } from './stage-codes.ts';

const EXPLANATIONS: ReadonlyMap<string, string> = new Map([
  ...Object.entries(STAGE_CODES).map(
    ([code, { meaning, help }]) => [code, help ? `${meaning} To mend it, ${help}.` : meaning] as const,
  ),
  ...RULES.map(({ code, explanation }) => [code, explanation.replace(/\s*\n\s*/g, ' ')] as const),
]);

export const allCodes = (): string[] => [...EXPLANATIONS.keys()].sort();

/** What a finding's code means and what to do about it, as one paragraph. It covers reading and compiling too. */
export const explainCode = (code: string): string | undefined => EXPLANATIONS.get(code);
