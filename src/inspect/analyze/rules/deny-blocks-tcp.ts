import { unique } from '../../../base/collections.ts';
import type { AccessPolicy, AccessRule } from '../../../view/security/authorization.ts';
import { guardedPorts, needsHttp, policyUses, portsText, reachesPort } from '../policies.ts';
import type { Rule } from '../rule.ts';
import { listIds } from '../words.ts';

/** Whether a part of the rule that has no HTTP condition denies this port anyway. */
function isMeant(rule: AccessRule, policy: AccessPolicy, port: number): boolean {
  const to = (rule.to ?? [{}]).filter((each) => !needsHttp({ to: [each] }, policy));
  return !needsHttp({ ...rule, to }, policy) && to.length > 0 && reachesPort({ ...rule, to }, policy, port);
}

export const denyBlocksTcp: Rule = {
  code: 'deny-blocks-tcp',
  severity: 'warning',
  explanation: `A DENY rule has conditions that only HTTP has, such as paths, methods or a token, and also applies to TCP
    ports. There it holds without those conditions, so it closes every connection that the rest of it matches. Name the
    HTTP ports in the rule.`,
  *check(survey) {
    for (const { object, policy, proxies } of policyUses(survey)) {
      if (policy.action !== 'DENY' || policy.isDryRun) continue;
      for (const [at, rule] of policy.rules.entries()) {
        if (!needsHttp(rule, policy)) continue;
        const path = ['spec', 'rules', at];
        const replaces = (found: { code: string; path?: unknown }): boolean =>
          found.code === 'doubtful-value' && `${found.path}` === `${path}`;
        const ports = proxies.flatMap((proxy) => guardedPorts(survey.db, proxy).map((each) => ({ ...each, proxy })));
        const closed = unique(ports.filter(({ isTcp }) => isTcp).map(({ port }) => port)).filter(
          (port) => reachesPort(rule, policy, port) && !isMeant(rule, policy, port),
        );
        const http = unique(
          ports.filter(({ isTcp, port }) => !isTcp && !closed.includes(port)).map(({ port }) => `${port}`),
        );
        const help = `limit the rule to the HTTP ports, with ports: ${JSON.stringify(http.length ? http.slice(0, 8) : ['PORT'])} under to.operation; if a TCP port carries HTTP, name it http in its Service`;
        const victims = ports.filter(({ isTcp, port }) => isTcp && closed.includes(port)).map(({ proxy }) => proxy);
        const isForAll =
          rule.from?.some((each) => Object.keys(each.source ?? {}).every((name) => /requestPrincipals$/i.test(name))) ??
          true;
        if (closed.length) {
          const message = `rule ${at} of ${object} denies by HTTP conditions, which are dropped on TCP, so it also blocks ${isForAll ? 'every connection' : 'the callers that it names'} on TCP ${portsText(closed)} of ${listIds(victims)}`;
          yield { object, path, message, help, replaces };
        } else if (survey.diagnostics.some((found) => found.object === object && replaces(found))) {
          // Reading warns without knowing the ports.
          const message = `rule ${at} of ${object} has only HTTP conditions. It blocks no declared TCP port today, but would block any that is added`;
          yield { object, path, message, help, replaces, severity: 'info' };
        }
      }
    }
  },
};
