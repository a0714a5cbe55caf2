import { hash, type X509Certificate } from 'node:crypto';
import type { Database } from '../base/database.ts';
import { meshSettings } from '../mesh/settings.ts';
import { spiffeId, withAliases } from '../mesh/spiffe.ts';

/** What a token or a certificate has proved on a cluster. */
export interface Caller {
  readonly namespace: string;
  readonly serviceAccount: string;
  readonly proof: 'token' | 'certificate';
  /** If the credential is for one pod alone: the `podMark` of that pod. */
  readonly mark?: string;
  /** A token also says which pod that is. */
  readonly pod?: string;
}

const MARK_START = '02';
const MARK_LENGTH = 22;

/**
 * The start of the serial number of one pod's certificates, in hex. It is not in the subject or among the names,
 * because policies match those and metrics are labelled by them.
 */
export function podMark(name: string): string {
  return (MARK_START + hash('sha256', name)).slice(0, MARK_LENGTH);
}

/** For a certificate that was verified against the mesh's roots. It must still be valid, and name a workload. */
export function callerOfCertificate(db: Database, certificate: X509Certificate): Caller | undefined {
  const [, id = '', namespace, serviceAccount] =
    /^URI:(spiffe:\/\/[^/]+\/ns\/([\w-]+)\/sa\/([\w.-]+))$/.exec(certificate.subjectAltName ?? '') ?? [];
  if (!namespace || !serviceAccount || Date.parse(certificate.validTo) < Date.now()) return undefined;
  const ours = withAliases(spiffeId(db, namespace, serviceAccount), meshSettings(db).trustDomainAliases ?? []);
  if (!ours.includes(id)) return undefined;
  const serial = certificate.serialNumber.toLowerCase();
  const mark = serial.startsWith(MARK_START) && serial.length === 40 ? serial.slice(0, MARK_LENGTH) : undefined;
  return { namespace, serviceAccount, proof: 'certificate', mark };
}

export function describeCaller({ namespace, serviceAccount, proof, mark, pod }: Caller): string {
  const holder = mark ? ` in ${pod ? `the pod ${pod}` : 'one pod'}` : '';
  return `a ${proof} of the service account ${namespace}/${serviceAccount}${holder}`;
}
