import { createServer, type Server } from 'node:http';
import { once } from '../base/cached.ts';
import type { AdminSubject } from './admin.ts';
import type { Answer } from './cluster-admin.ts';

/** Its code is loaded for the first request, so that the start does not wait for it. */
export function adminServer(subject: AdminSubject, guard?: (answer: Answer) => Answer): Server {
  const listener = once(async () => {
    const [{ getRequestListener }, { adminApi }] = await Promise.all([
      import('@hono/node-server'),
      import('./admin.ts'),
    ]);
    const { fetch } = adminApi(subject);
    return getRequestListener(guard?.(fetch) ?? fetch, { overrideGlobalObjects: false });
  });
  return createServer((request, response) =>
    listener().then(
      (answer) => answer(request, response),
      () => response.writeHead(500).end(),
    ),
  );
}
