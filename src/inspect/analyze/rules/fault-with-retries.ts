import { present } from '../../../base/collections.ts';
import { objects } from '../../../mesh/objects.ts';
import { idOf } from '../../../resources/kinds.ts';
import type { Rule } from '../rule.ts';

export const faultWithRetries: Rule = {
  code: 'fault-with-retries',
  severity: 'warning',
  explanation: `A route injects a fault, and has retries or a timeout. The fault filter runs before the router, so an
    injected abort is never retried and an injected delay does not count towards the timeout. To test those, inject the
    fault at the server's sidecar, or on the next hop.`,
  *check({ db }) {
    for (const resource of objects('VirtualService').all(db)) {
      for (const [at, { fault, retries, timeout }] of (resource.spec.http ?? []).entries()) {
        const settings = present(
          [
            !!retries?.attempts && `retries (${retries.attempts} attempts)`,
            timeout && timeout !== '0s' && `a timeout of ${timeout}`,
          ].map((each) => each || undefined),
        );
        if (!fault || !settings.length) continue;
        const injected = present([
          fault.delay && `a delay of ${fault.delay.fixedDelay}`,
          fault.abort && `an abort with ${fault.abort.httpStatus ?? fault.abort.grpcStatus}`,
        ]);
        yield {
          object: idOf(resource),
          path: ['spec', 'http', at, 'fault'],
          message: `http[${at}] of ${idOf(resource)} has ${settings.join(' and ')} beside an injected fault (${injected.join(' and ')}). The fault comes before the router, so it is never retried and does not count towards the timeout`,
          help: "remove the fault from this route, and inject it at the destination: with an EnvoyFilter on its sidecar's inbound side, or on the routes of the next hop",
        };
      }
    }
  },
};
