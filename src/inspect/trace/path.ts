import type { HttpConnectionManager } from '../../envoy/types.ts';

const ESCAPED_SLASH = /%2f|%5c/gi;

/** RFC 3986's normal form as Envoy makes it: it also reads a backslash as a slash, and escapes what may not stand bare. */
function normalize(path: string): string {
  const segments = path
    .replace(/%([\da-f]{2})/gi, (escaped, hex) => {
      const character = String.fromCharCode(Number.parseInt(hex, 16));
      return /[\w~.-]/.test(character) ? character : escaped;
    })
    .replace(/["<>^`{|}]|[^ -~]+/g, (bare) =>
      [...Buffer.from(bare)].map((byte) => `%${byte.toString(16).toUpperCase().padStart(2, '0')}`).join(''),
    )
    .split(/[/\\]/)
    .slice(1);
  const kept: string[] = [];
  for (const [at, segment] of segments.entries()) {
    if (segment === '..') kept.pop();
    if (segment !== '.' && segment !== '..') kept.push(segment);
    else if (at === segments.length - 1) kept.push('');
  }
  return `/${kept.join('/')}`;
}

/** What a connection manager makes of a path without its query, and the status with which it answers by itself. */
export function normalizePath(
  path: string,
  manager: HttpConnectionManager,
): { readonly path: string; readonly status?: 307 | 400 } {
  const { pathWithEscapedSlashesAction: action, normalizePath: normalizes, mergeSlashes } = manager;
  const unescaped = action && action !== 'KEEP_UNCHANGED' ? path.replace(ESCAPED_SLASH, decodeURIComponent) : path;
  if ((unescaped !== path && action === 'REJECT_REQUEST') || (normalizes && path.includes('%00')))
    return { path, status: 400 };
  const normal = normalizes ? normalize(unescaped) : unescaped;
  return {
    path: mergeSlashes ? normal.replace(/\/{2,}/g, '/') : normal,
    status: unescaped !== path && action === 'UNESCAPE_AND_REDIRECT' ? 307 : undefined,
  };
}
