import type { Istio } from '../istio.ts';
import type { Report } from '../report.ts';
import { portNumber } from '../syntax.ts';
import { label, notNegative, wildcardHost } from './values.ts';

type Destination = Istio<'istio.networking.v1alpha3.Destination'>;

export function checkDestination(destination: Destination | undefined, report: Report): void {
  if (!destination) return;
  const { host = '', port } = destination;
  report.at('host').check(host === '*' ? 'cannot be "*"' : wildcardHost(host));
  report.fields(destination, ['subset'], label);
  if (port) report.at('port', 'number').check(portNumber(port.number ?? 0));
}

/** The list `route` of an HTTP, TLS or TCP rule. */
export function checkWeighted(
  route: readonly Istio<'istio.networking.v1alpha3.RouteDestination'>[] | undefined,
  isGenerated: boolean,
  report: Report,
): void {
  report.each('route', route, (entry, at) => {
    if (!isGenerated) checkDestination(entry.destination, at.at('destination'));
    at.fields(entry, ['weight'], notNegative);
  });
  if (route && route.length > 1 && route.every(({ weight }) => !weight)) {
    report.at('route').error('has several destinations, and none has a weight above 0', { help: 'give each a weight' });
  }
}
