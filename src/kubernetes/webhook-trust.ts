import { isIP } from 'node:net';
import { createCertificate, DAY_SECONDS, type KeyPair } from '../identity/certificate.ts';
import { DISCOVERY_NAME } from '../lower/injection/layout.ts';
import { hasStatus, type KubeApi } from '../sources/kubernetes/api.ts';
import { Reflector } from '../sources/kubernetes/reflector.ts';
import { persist, type Report } from './retry.ts';

interface Configuration {
  readonly webhooks?: readonly { readonly clientConfig: { readonly caBundle?: string } }[];
}

const NAME = 'glassmesh';

/** Its key never leaves this process, so it lasts as long as any process could. */
export function servingCertificate(root: KeyPair, hosts: readonly string[]): Promise<KeyPair> {
  const names = [DISCOVERY_NAME, ...hosts].map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value }) as const);
  const lifetimeSeconds = 10 * 365 * DAY_SECONDS;
  return createCertificate({ subject: { CN: DISCOVERY_NAME }, names, uses: ['server'], lifetimeSeconds }, root);
}

/** Keeps the root in the chart's webhook configurations, also when an upgrade of the chart replaces them. */
export function keepWebhooksTrusting(api: KubeApi, root: string, report: Report, term: AbortSignal): void {
  const caBundle = btoa(root);
  for (const type of ['validating', 'mutating']) {
    const path = `/apis/admissionregistration.k8s.io/v1/${type}webhookconfigurations`;
    const mend = async (found: Configuration): Promise<unknown> => {
      if (!found.webhooks?.some(({ clientConfig }) => clientConfig.caBundle !== caBundle)) return;
      const webhooks = found.webhooks.map((each) => ({ ...each, clientConfig: { ...each.clientConfig, caBundle } }));
      // A conflict means that a newer version is on its way here.
      return api
        .call('PUT', `${path}/${NAME}`, { ...found, webhooks }, { signal: term })
        .catch((error) => hasStatus(error, 404, 409) || Promise.reject(error));
    };
    const reflector = new Reflector(
      api,
      { path, query: { fieldSelector: `metadata.name=${NAME}` } },
      {
        read: (found) => found as Configuration,
        put: (found) => void persist(() => mend(found), report, term),
        remove: () => {},
        failed: ({ diagnostic }) => report({ ...diagnostic, severity: 'warning' }),
      },
    );
    term.addEventListener('abort', () => reflector.stop());
  }
}
