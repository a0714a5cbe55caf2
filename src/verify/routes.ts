import type { Envoy, RouteConfiguration } from '../envoy/types.ts';
import { checkUpgradeTypes } from './listener.ts';
import { all, each, NONE, type Problems, problem, quoted, under } from './problem.ts';

export function checkDomains({ virtualHosts }: RouteConfiguration): Problems {
  const owners = new Map<string, string>();
  const problems = each(virtualHosts, ({ name = '', domains }) => {
    const checkDomain = (domain: string): Problems => {
      const key = domain.toLowerCase();
      const owner = owners.get(key);
      if (owner !== undefined) {
        const where =
          owner === name
            ? `twice in the virtual host ${quoted(name)}`
            : `in the virtual hosts ${quoted(owner)} and ${quoted(name)}`;
        return problem('duplicate-domain', `the domain ${quoted(domain)} is ${where}`);
      }
      owners.set(key, name);
      return NONE;
    };
    return under(each(domains, checkDomain), 'domains');
  });
  return under(problems, 'virtualHosts');
}

export function checkRouteAction(action: Envoy<'envoy.config.route.v3.RouteAction'>): Problems {
  return all(under(checkUpgradeTypes(action.upgradeConfigs), 'upgradeConfigs'));
}
