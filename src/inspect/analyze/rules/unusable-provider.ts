import type { Database } from '../../../base/database.ts';
import { meshSettings } from '../../../mesh/settings.ts';
import { quote } from '../../../resources/report.ts';
import { serviceInScope } from '../../../view/scope.ts';
import { providersOf } from '../../../view/security/authorization.ts';
import { authorizerNamed } from '../../../view/security/authorizer.ts';
import { authorizationPoliciesFor } from '../../../view/security/selection.ts';
import { type PolicyUse, policyUses } from '../policies.ts';
import type { Finding, Rule } from '../rule.ts';
import { didYouMean, listIds, listOf } from '../words.ts';

const DENIED = 'so every request that its rules match is denied';

function diagnose(
  db: Database,
  name: string,
  { proxies }: PolicyUse,
): Pick<Finding, 'message' | 'help' | 'severity'> | undefined {
  const found = authorizerNamed(db, name);
  if ('flaw' in found) {
    const defined = (meshSettings(db).extensionProviders ?? []).flatMap((each) =>
      (each.envoyExtAuthzHttp ?? each.envoyExtAuthzGrpc) ? (each.name ?? []) : [],
    );
    return {
      message: `which ${found.flaw}, ${DENIED}`,
      help: `${didYouMean(name, defined)}define it under extensionProviders in the ConfigMap istio-system/istio, and give the input that ConfigMap and the provider's Service or ServiceEntry`,
      // With none at all, the mesh settings are probably in other files.
      severity: defined.length ? 'error' : 'warning',
    };
  }
  const torn = proxies.find((proxy) => providersOf(authorizationPoliciesFor(db, proxy)).length > 1);
  if (torn) {
    return {
      message: `but ${torn.id} can have only one provider and has ${listOf(providersOf(authorizationPoliciesFor(db, torn)))}, ${DENIED}`,
      help: 'name one provider in all the CUSTOM policies of a workload',
    };
  }
  const { host, settings } = found;
  const blind = proxies.filter(
    ({ scope }) => !serviceInScope(db, scope, host)?.ports.some(({ port }) => port === settings.port),
  );
  if (!blind.length) return undefined;
  return {
    message: `but ${listIds(blind)} cannot see port ${settings.port} of ${host}, ${settings.failOpen ? 'so with failOpen no request is checked' : DENIED}`,
    help: "use a port of that service, export it to the workload's namespace, and list it in the egress hosts of the workload's Sidecar",
  };
}

export const unusableProvider: Rule = {
  code: 'unusable-provider',
  severity: 'error',
  explanation: `A CUSTOM policy's provider is not defined in the mesh settings, has a flaw, names a service that the proxy cannot
    see, or is one of several on a workload. The external authorizer is then never asked, and what the policy matches is denied.`,
  *check(survey) {
    for (const use of policyUses(survey)) {
      const { object, resource } = use;
      const name = resource.spec.provider?.name;
      const found = name && diagnose(survey.db, name, use);
      if (found)
        yield {
          ...found,
          object,
          path: ['spec', 'provider', 'name'],
          message: `${object} asks the provider ${quote(name)}, ${found.message}`,
        };
    }
  },
};
