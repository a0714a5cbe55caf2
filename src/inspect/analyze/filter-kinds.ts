import type { HttpFilter } from '../../envoy/types.ts';
import { configTypeOf, folderOf } from '../../verify/catalog.ts';
import type { Patch } from '../../view/patch.ts';
import { scriptsIn } from './lua.ts';
import { messagesOf } from './messages.ts';

const GUARDS = /^http\.(ext_authz|rbac|jwt_authn|oauth2|\w+_auth|ratelimit|local_ratelimit|ext_proc|wasm|csrf)$/;

/** Such as `http.lua`. */
export const kindOf = ({ value }: Patch): string => folderOf(configTypeOf((value as HttpFilter).typedConfig));

/** Its filter decides on a request by things that its config does not show. */
export const isGuard = (patch: Patch): boolean => GUARDS.test(kindOf(patch));

export const mayRefuse = (patch: Patch): boolean =>
  isGuard(patch) || scriptsIn(messagesOf(patch)).some(({ calls }) => calls.some(({ name }) => name === 'respond'));
