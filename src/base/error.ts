import type { Diagnostic } from './diagnostic.ts';

/** A failure that the user can mend. It is shown as a diagnostic, never as a stack trace. */
export class GlassmeshError extends Error {
  readonly code: string;
  readonly diagnostic: Diagnostic;

  constructor(
    code: string,
    message: string,
    { cause, ...details }: Omit<Diagnostic, 'code' | 'severity' | 'message'> & { readonly cause?: unknown } = {},
  ) {
    super(message, { cause });
    this.name = 'GlassmeshError';
    this.code = code;
    this.diagnostic = { code, severity: 'error', message, ...details };
  }
}
