import { createServer, type Server } from 'node:http';
import type { ControlPlane } from './control-plane.ts';

/** For the kubelet and for Prometheus. It names nothing of the mesh, so it needs no authentication. */
export function healthServer(ready: () => Pick<ControlPlane, 'metrics'> | undefined): Server {
  return createServer(async ({ url }, response) => {
    const metrics = url === '/metrics' && ready()?.metrics;
    if (metrics) response.writeHead(200, { 'content-type': metrics.contentType }).end(await metrics.metrics());
    else if (url === '/live' || url === '/ready') response.writeHead(url === '/live' || ready() ? 200 : 503).end();
    else response.writeHead(404).end();
  });
}
