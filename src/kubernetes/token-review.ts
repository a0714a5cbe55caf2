import type { KubeApi } from '../sources/kubernetes/api.ts';

export interface User {
  readonly username: string;
  readonly uid?: string;
  readonly groups?: readonly string[];
  readonly extra?: Readonly<Record<string, readonly string[]>>;
}

/** Without a namespace, in all of them. */
export interface Permission {
  readonly verb: string;
  readonly group: string;
  readonly resource: string;
  readonly namespace?: string;
}

const PATIENCE = { patienceMs: 10_000 };

/** Whose token this is, if it is authentic and for one of the audiences. Without any, it must be for the API server. */
export async function reviewToken(
  api: KubeApi,
  token: string,
  audiences?: readonly string[],
): Promise<User | undefined> {
  type Review = { readonly status: { readonly authenticated?: boolean; user: User; audiences?: string[] } };
  const path = '/apis/authentication.k8s.io/v1/tokenreviews';
  const { status } = await api.call<Review>('POST', path, { spec: { token, audiences } }, PATIENCE);
  const isForUs = !audiences || status.audiences?.some((audience) => audiences.includes(audience));
  return status.authenticated && isForUs ? status.user : undefined;
}

export async function mayDo(
  api: KubeApi,
  { username, ...user }: User,
  resourceAttributes: Permission,
): Promise<boolean> {
  const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
  const spec = { ...user, user: username, resourceAttributes };
  return (await api.call<{ status: { allowed: boolean } }>('POST', path, { spec }, PATIENCE)).status.allowed;
}
