// What the shop's services share. `glassmesh up` gives each a PORT to listen on, and an HTTP_PROXY that leads to its sidecar.
import { once } from 'node:events';
import { createServer, get } from 'node:http';
import { json } from 'node:stream/consumers';

/** Answers each request with what `handle` returns, as JSON. */
export function serve(handle) {
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const [status, body] = await Promise.resolve(request)
      .then(handle)
      .then(
        (answer) => [200, answer],
        (error) => [502, { error: error.message }],
      );
    response.writeHead(status, { 'content-type': 'application/json' }).end(`${JSON.stringify(body, null, 2)}\n`);
  });
  server.listen(Number(process.env.PORT), '127.0.0.1');
}

// A proxy cannot tell which call belongs to which request, so a trace holds together only if each service copies these.
const TRACE_HEADERS = /^(x-request-id|traceparent|tracestate|b3|x-b3-\w+)$/;

/** Calls another service. The shopper's name is passed on too, so that routes further in can match it. */
export async function call(url, { headers }) {
  const proxy = new URL(process.env.HTTP_PROXY);
  const passed = Object.entries(headers).filter(([name]) => name === 'x-shopper' || TRACE_HEADERS.test(name));
  const request = get({
    host: proxy.hostname,
    port: proxy.port,
    path: url,
    headers: { host: new URL(url).host, ...Object.fromEntries(passed) },
  });
  const [response] = await once(request, 'response');
  if (response.statusCode === 200) return json(response);
  response.resume();
  throw new Error(`${url} answered ${response.statusCode}`);
}
