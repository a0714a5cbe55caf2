import { X509Certificate } from 'node:crypto';
import { unique } from '../base/collections.ts';
import type { Diagnostic } from '../base/diagnostic.ts';
import { query } from '../base/query.ts';
import { objects } from '../mesh/objects.ts';
import { idOf, SYSTEM_NAMESPACE } from '../resources/kinds.ts';
import type { KeyPair } from './certificate.ts';
import { flawOfPair } from './secret-flaws.ts';

/** What signs workloads' certificates, and what workloads trust. All in PEM. */
export interface MeshCa {
  readonly signer: KeyPair;
  /** What follows a workload's certificate, so that its peers can reach a root. */
  readonly chain: string;
  readonly roots: readonly string[];
}

/** Istio's own keys, and those of a TLS Secret such as cert-manager writes. */
const FORMS = [
  { certificate: 'ca-cert.pem', key: 'ca-key.pem', chain: 'cert-chain.pem', roots: 'root-cert.pem' },
  { certificate: 'tls.crt', key: 'tls.key', chain: 'tls.crt', roots: 'ca.crt' },
] as const;

const decode = (base64 = ''): string => Buffer.from(base64, 'base64').toString();

function certificatesIn(base64: string | undefined): X509Certificate[] {
  const blocks = decode(base64).match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? [];
  return blocks.map((block) => new X509Certificate(block));
}

function leadsToRoot(
  from: X509Certificate,
  links: readonly X509Certificate[],
  roots: readonly X509Certificate[],
): boolean {
  const signed = (issuer: X509Certificate): boolean => from.checkIssued(issuer) && from.verify(issuer.publicKey);
  const next = links.find(signed);
  return (
    roots.some(signed) ||
    (next !== undefined &&
      leadsToRoot(
        next,
        links.filter((link) => link !== next),
        roots,
      ))
  );
}

/** The CA, or what is wrong with it. */
function readCa(data: Readonly<Record<string, string>>): MeshCa | string {
  const form = FORMS.find(({ key }) => key in data) ?? FORMS[0];
  const missing = [form.certificate, form.key, form.roots].filter((name) => !data[name]);
  if (missing.length) return `it lacks ${missing.join(' and ')}`;
  const flaw = flawOfPair(data[form.certificate] ?? '', data[form.key] ?? '');
  if (flaw) return flaw;
  const [signer] = certificatesIn(data[form.certificate]);
  const [links, roots] = [certificatesIn(data[form.chain]), certificatesIn(data[form.roots])];
  if (!signer?.ca) return `${form.certificate} is not a CA's certificate`;
  if (Date.parse(signer.validTo) < Date.now()) return `${form.certificate} expired on ${signer.validTo}`;
  if (!leadsToRoot(signer, links, roots)) return `${form.certificate} leads to no root in ${form.roots}`;
  return {
    signer: { certificate: signer.toString(), key: decode(data[form.key]) },
    chain: unique([signer, ...links].map(String)).join(''),
    roots: unique(roots.map(String)),
  };
}

function readOrExplain(data: Readonly<Record<string, string>>): MeshCa | string {
  try {
    return readCa(data);
  } catch {
    return 'one of its certificates is damaged';
  }
}

/** The team's own CA, if the Secret `istio-system/cacerts` holds one. */
export const pluggedCa = query('plugged-in CA', (db): { readonly ca?: MeshCa } | { readonly flaw: Diagnostic } => {
  const secret = objects('Secret').named(db, SYSTEM_NAMESPACE, 'cacerts');
  if (!secret) return {};
  const ca = readOrExplain(secret.data ?? {});
  if (typeof ca !== 'string') return { ca };
  return {
    flaw: {
      code: 'invalid-ca',
      severity: 'error',
      message: `the Secret cacerts cannot be the mesh's CA: ${ca}`,
      note: 'a control plane that is running keeps the CA that it has',
      help: `give it ${Object.values(FORMS[0]).join(', ')}, in PEM`,
      object: idOf(secret),
      path: ['metadata', 'name'],
    },
  };
});
