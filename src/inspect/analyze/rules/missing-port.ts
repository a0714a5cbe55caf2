import { formatPath } from '../../../base/diagnostic.ts';
import { objects } from '../../../mesh/objects.ts';
import { servicesWithHost } from '../../../mesh/services.ts';
import { deadEnds, failureOf, writtenDestinations } from '../destinations.ts';
import type { Rule } from '../rule.ts';
import { listOf } from '../words.ts';

export const missingPort: Rule = {
  code: 'missing-port',
  severity: 'error',
  explanation: `A route sends traffic to a port that its destination does not have. A destination's port is the Service
    port, not the target port. Without one, Istio uses the port that the request arrived on, except at a gateway when the
    service has only one. Set destination.port.number to one of the ports that the finding lists.`,
  *check(survey) {
    const { db } = survey;
    const explicit = writtenDestinations(survey).map((written) => ({
      written,
      host: written.host,
      port: written.destination.port?.number,
      proxy: '',
    }));
    const implied = deadEnds(survey).map((written) => ({
      written,
      host: written.cluster.host,
      port: written.cluster.port,
      proxy: written.view.proxy.id,
    }));
    for (const { written, host, port, proxy } of [...explicit, ...implied]) {
      const services = servicesWithHost(db, host).filter(({ resolution }) => resolution !== 'alias');
      const ports = services.flatMap((service) => service.ports.map((each) => each.port));
      if (!port || !services[0] || ports.includes(port)) continue;
      const { object, path, destination } = written;
      const front = objects('Service')
        .get(db, services[0].object)
        ?.spec.ports?.find(({ targetPort }) => targetPort === port)?.port;
      const how = destination.port
        ? `names port ${port}${front ? ', a target port,' : ''} of ${host}`
        : `names no port, so ${proxy} sends what arrives on port ${port} to port ${port} of ${host}`;
      yield {
        object,
        path: destination.port ? [...path, 'port', 'number'] : path,
        cause: `destination ${path}`,
        message: `${formatPath(path)} of ${object} ${how}, but ${services[0].object} has only ${listOf(ports)}. So ${failureOf(written)}`,
        help: `set the destination's port.number to ${front ?? (ports.length > 1 ? `one of ${listOf(ports)}` : ports[0])}`,
      };
    }
  },
};
