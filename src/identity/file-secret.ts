import { rootCertificates } from 'node:tls';
import type { Secret } from '../envoy/types.ts';

const ROOT_PREFIX = 'file-root:';
const CERTIFICATE_PREFIX = 'file-cert:';

/**
 * The secrets that Istio's agent reads from the pod's files. The control plane reads no file for a proxy: it hands the
 * path back, and Envoy reads and watches it.
 */
export function fileSecret(name: string): Secret | undefined {
  if (name.startsWith(ROOT_PREFIX)) {
    const filename = name.slice(ROOT_PREFIX.length);
    const trustedCa = filename === 'system' ? { inlineString: rootCertificates.join('\n') } : { filename };
    return { name, validationContext: { trustedCa } };
  }
  const [certificate, key] = name.startsWith(CERTIFICATE_PREFIX)
    ? name.slice(CERTIFICATE_PREFIX.length).split('~')
    : [];
  if (!certificate || !key) return undefined;
  return { name, tlsCertificate: { certificateChain: { filename: certificate }, privateKey: { filename: key } } };
}
