import type { Rule } from './rule.ts';
import { anchorAddedLater } from './rules/anchor-added-later.ts';
import { bufferingBeforeStream } from './rules/buffering-before-stream.ts';
import { changedByUpgrade } from './rules/changed-by-upgrade.ts';
import { conflictingPatches } from './rules/conflicting-patches.ts';
import { denyBlocksTcp } from './rules/deny-blocks-tcp.ts';
import { duplicateHost } from './rules/duplicate-host.ts';
import { earlyDeadEnd } from './rules/early-dead-end.ts';
import { earlyNoEffect } from './rules/early-no-effect.ts';
import { emptySubset } from './rules/empty-subset.ts';
import { faultWithRetries } from './rules/fault-with-retries.ts';
import { filterAfterRouter } from './rules/filter-after-router.ts';
import { headerChangeUndone } from './rules/header-change-undone.ts';
import { identityWithoutMtls } from './rules/identity-without-mtls.ts';
import { ignoredOperation } from './rules/ignored-operation.ts';
import { ingressHostShared } from './rules/ingress-host-shared.ts';
import { ingressMissingBackend } from './rules/ingress-missing-backend.ts';
import { ingressMissingSecret } from './rules/ingress-missing-secret.ts';
import { ingressNotInIstio } from './rules/ingress-not-in-istio.ts';
import { ingressPathTooNarrow } from './rules/ingress-path-too-narrow.ts';
import { ingressRegexLiteral } from './rules/ingress-regex-literal.ts';
import { ingressRuleHidden } from './rules/ingress-rule-hidden.ts';
import { luaReadsBody } from './rules/lua-reads-body.ts';
import { luaUsesSystem } from './rules/lua-uses-system.ts';
import { mergeAppendsList } from './rules/merge-appends-list.ts';
import { mergeDropsFields } from './rules/merge-drops-fields.ts';
import { mergeIgnoresZero } from './rules/merge-ignores-zero.ts';
import { mergeReplacesEntry } from './rules/merge-replaces-entry.ts';
import { misplacedField } from './rules/misplaced-field.ts';
import { missingCluster } from './rules/missing-cluster.ts';
import { missingDelegate } from './rules/missing-delegate.ts';
import { missingExtensionConfig } from './rules/missing-extension-config.ts';
import { missingGateway } from './rules/missing-gateway.ts';
import { missingHost } from './rules/missing-host.ts';
import { missingPort } from './rules/missing-port.ts';
import { missingSubset } from './rules/missing-subset.ts';
import { missingTypedConfig } from './rules/missing-typed-config.ts';
import { namePattern } from './rules/name-pattern.ts';
import { nativeApi } from './rules/native-api.ts';
import { orderByAge } from './rules/order-by-age.ts';
import { overrideWithoutFilter } from './rules/override-without-filter.ts';
import { patchMatchesNothing } from './rules/patch-matches-nothing.ts';
import { patchWithoutEffect } from './rules/patch-without-effect.ts';
import { policySelectsNothing } from './rules/policy-selects-nothing.ts';
import { portNotHttp } from './rules/port-not-http.ts';
import { protocolConflict } from './rules/protocol-conflict.ts';
import { proxyMismatch } from './rules/proxy-mismatch.ts';
import { rateLimitOff } from './rules/rate-limit-off.ts';
import { removedType } from './rules/removed-type.ts';
import { selectsNothing } from './rules/selects-nothing.ts';
import { sharedFilterName } from './rules/shared-filter-name.ts';
import { targetMadeLater } from './rules/target-made-later.ts';
import { telemetryGoesNowhere } from './rules/telemetry-goes-nowhere.ts';
import { tlsModeConflict } from './rules/tls-mode-conflict.ts';
import { tokenNotRequired } from './rules/token-not-required.ts';
import { undescribedFilter } from './rules/undescribed-filter.ts';
import { unknownPrincipal } from './rules/unknown-principal.ts';
import { unproducedDescriptor } from './rules/unproduced-descriptor.ts';
import { unreachableRoute } from './rules/unreachable-route.ts';
import { unusableProvider } from './rules/unusable-provider.ts';
import { widerThanMatch } from './rules/wider-than-match.ts';
import { wrongContext } from './rules/wrong-context.ts';
import { wrongFilterName } from './rules/wrong-filter-name.ts';
import { wrongNamespace } from './rules/wrong-namespace.ts';
import { wrongPort } from './rules/wrong-port.ts';
import { wrongVirtualHost } from './rules/wrong-virtual-host.ts';

/** Where two rules can find one cause, the one that says more comes first. */
export const RULES: readonly Rule[] = [
  // A patch matches nothing.
  changedByUpgrade,
  wrongNamespace,
  selectsNothing,
  proxyMismatch,
  anchorAddedLater,
  targetMadeLater,
  portNotHttp,
  wrongPort,
  wrongContext,
  wrongFilterName,
  wrongVirtualHost,
  patchMatchesNothing,
  // Envoy will reject it, or fail at run time.
  filterAfterRouter,
  missingTypedConfig,
  removedType,
  missingExtensionConfig,
  missingCluster,
  unproducedDescriptor,
  rateLimitOff,
  overrideWithoutFilter,
  bufferingBeforeStream,
  // It matches, and surprises.
  ignoredOperation,
  mergeIgnoresZero,
  mergeAppendsList,
  mergeReplacesEntry,
  mergeDropsFields,
  misplacedField,
  headerChangeUndone,
  widerThanMatch,
  patchWithoutEffect,
  // Filters collide.
  conflictingPatches,
  sharedFilterName,
  orderByAge,
  // Routing.
  missingHost,
  missingPort,
  missingSubset,
  emptySubset,
  missingGateway,
  missingDelegate,
  unreachableRoute,
  duplicateHost,
  faultWithRetries,
  protocolConflict,
  // Security.
  tlsModeConflict,
  policySelectsNothing,
  unusableProvider,
  denyBlocksTcp,
  unknownPrincipal,
  identityWithoutMtls,
  tokenNotRequired,
  // Ingress.
  ingressRegexLiteral,
  ingressPathTooNarrow,
  ingressRuleHidden,
  ingressHostShared,
  ingressMissingBackend,
  ingressMissingSecret,
  ingressNotInIstio,
  // Early Istio.
  earlyDeadEnd,
  earlyNoEffect,
  // Telemetry.
  telemetryGoesNowhere,
  // Advice.
  nativeApi,
  undescribedFilter,
  namePattern,
  luaReadsBody,
  luaUsesSystem,
];
