// The two messages of Istio's certificate service.
import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import { istioSchema } from '../resources/istio.ts';
import { textField, valuesOf, WireMessage } from './wire.ts';

export const CREATE_CERTIFICATE = '/istio.v1.auth.IstioCertificateService/CreateCertificate';

/** With this header, a caller says which of its workloads it is. Its certificate then describes that one. */
export const WORKLOAD_HEADER = 'glassmesh-workload';

const numberOf = (message: 'Request' | 'Response', field: string): number =>
  istioSchema.message(`istio.v1.auth.IstioCertificate${message}`).byName.get(field)?.number ?? 0;

const CSR = numberOf('Request', 'csr');
const VALIDITY = numberOf('Request', 'validity_duration');
const METADATA = numberOf('Request', 'metadata');
const CHAIN = numberOf('Response', 'cert_chain');

export interface CertificateAsk {
  /** In PEM. */
  readonly csr: string;
  /** Zero or less leaves it to the CA. */
  readonly lifetimeSeconds: number;
  /** As Istio's node proxies do, it asks for another's identity. */
  readonly impersonates: boolean;
}

export function parseCertificateAsk(bytes: Buffer): CertificateAsk {
  const message = new WireMessage(bytes);
  const keys = valuesOf(message.bytes(METADATA) ?? Buffer.alloc(0), 1).map((entry) => new WireMessage(entry).text(1));
  let lifetimeSeconds = 0;
  for (const reader = new BinaryReader(bytes); reader.pos < reader.len; ) {
    const [number, wireType] = reader.tag();
    if (number === VALIDITY && wireType === WireType.Varint) lifetimeSeconds = Number(reader.int64());
    else reader.skip(wireType, number);
  }
  return { csr: message.text(CSR), lifetimeSeconds, impersonates: keys.includes('ImpersonatedIdentity') };
}

export const encodeCertificateAsk = (csr: string): Buffer => textField(CSR, csr);

/** The workload's certificate comes first, and the last item holds all the roots. */
export const encodeChain = (chain: readonly string[]): Buffer[] => chain.map((pem) => textField(CHAIN, pem));

export const parseChain = (bytes: Buffer): string[] => valuesOf(bytes, CHAIN).map(String);
