import { GlassmeshError } from '../base/error.ts';
import { createRoots, type Roots } from '../identity/authority.ts';
import type { KeyPair } from '../identity/certificate.ts';
import { flawOfPair } from '../identity/secret-flaws.ts';
import { SYSTEM_NAMESPACE } from '../resources/kinds.ts';
import { hasStatus, type KubeApi } from '../sources/kubernetes/api.ts';
import { describeSecret, requireKnownFormat, SECRETS, type StateSecret, stateSecret } from './state-secret.ts';

const NAME = 'glassmesh-ca';

function rootsIn(secret: StateSecret): Roots {
  requireKnownFormat(secret);
  const pairOf = (root: keyof Roots): KeyPair => {
    const [certificate = '', key = ''] = [secret.data?.[`${root}-cert.pem`], secret.data?.[`${root}-key.pem`]];
    const flaw = flawOfPair(certificate, key);
    if (!flaw) return { certificate: atob(certificate), key: atob(key) };
    throw new GlassmeshError('state-damaged', `the ${root} root in ${describeSecret(secret)} is damaged: ${flaw}`, {
      help: 'restore it from a backup. If you delete it, a new CA is made, and every pod in the mesh must restart',
    });
  };
  return { mesh: pairOf('mesh'), control: pairOf('control') };
}

async function create(api: KubeApi): Promise<StateSecret> {
  const files = Object.entries(await createRoots()).flatMap(([root, { certificate, key }]) => [
    [`${root}-cert.pem`, btoa(certificate)],
    [`${root}-key.pem`, btoa(key)],
  ]);
  const secret = stateSecret('ca', NAME, Object.fromEntries(files));
  try {
    return await api.call('POST', SECRETS, secret);
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
    await api.call('POST', '/api/v1/namespaces', { metadata: { name: SYSTEM_NAMESPACE } });
    return api.call('POST', SECRETS, secret);
  }
}

/** The cluster's CA, which is made if there is none. Of replicas that make one together, all take the first stored. */
export async function sharedRoots(api: KubeApi): Promise<Roots> {
  try {
    return rootsIn((await api.find<StateSecret>(`${SECRETS}/${NAME}`)) ?? (await create(api)));
  } catch (error) {
    if (hasStatus(error, 409)) return sharedRoots(api);
    throw error;
  }
}
