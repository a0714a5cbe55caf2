import { Hono, type HonoRequest } from 'hono';
import { isLoopback } from '../base/address.ts';
import type { Diagnostic } from '../base/diagnostic.ts';
import { GlassmeshError } from '../base/error.ts';

/**
 * A web page can reach loopback: from its own origin, or under its own host name once that resolves to 127.0.0.1.
 * Either shows in the headers. Another site may link to the dashboard, but not make the API work.
 */
function isLocal(request: HonoRequest): boolean {
  const [host = '', origin] = [request.header('host'), request.header('origin')];
  const hostname = host.replace(/:\d+$/, '').replace(/^\[(.*)\]$/, '$1');
  const isEmbedded = request.path !== '/' && request.header('sec-fetch-site')?.endsWith('-site');
  return isLoopback(hostname.toLowerCase()) && (origin === undefined || origin === `http://${host}`) && !isEmbedded;
}

const failure = (code: string, message: string): { error: Diagnostic } => ({
  error: { code, severity: 'error', message },
});

/** An app that answers only this machine's programs and its own page, and gives each failure as a diagnostic. */
export function localApp(): Hono {
  return new Hono()
    .use(async (context, next) => {
      if (!isLocal(context.req)) {
        const message = 'the admin API answers only on loopback, and not to the pages of other sites';
        return context.json(failure('foreign-request', message), 403);
      }
      context.header('cache-control', 'no-store');
      context.header('x-content-type-options', 'nosniff');
      return next();
    })
    .notFound((context) => context.json(failure('not-found', 'the admin API has no such path'), 404))
    .onError((error, context) =>
      error instanceof GlassmeshError
        ? context.json({ error: error.diagnostic }, 400)
        : context.json(failure('internal', `the server failed in a way that it should not: ${error.message}`), 500),
    );
}
