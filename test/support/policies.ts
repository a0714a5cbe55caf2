import { istio } from './manifests.ts';

export const selecting = (app: string) => ({ selector: { matchLabels: { app } } });

/** An AuthorizationPolicy for one app, named `APP-ACTION`. */
export const policy = (app: string, action: string, rules?: object[], more = {}, metadata = {}) =>
  istio(
    'AuthorizationPolicy',
    `${app}-${action.toLowerCase()}`,
    { ...selecting(app), action, rules, ...more },
    metadata,
  );

export const operation = (fields: object) => ({ to: [{ operation: fields }] });
export const source = (fields: object) => ({ from: [{ source: fields }] });

export const tokenCheck = (app: string, ...jwtRules: object[]) =>
  istio('RequestAuthentication', app, { ...selecting(app), jwtRules });

export const peers = (app: string, mode: string) =>
  istio('PeerAuthentication', app, { ...selecting(app), mtls: { mode } });

/** What an application may read as `/admin/users`. */
export const ADMIN_SPELLINGS = [
  '/admin/users',
  '/admin/users?x=1',
  '//admin/users',
  '/admin///users',
  '/./admin/./users',
  '/x/../admin/users',
  '/x/%2e%2E/admin/users',
  '/x/..%2fadmin/users',
  '/x%2F..%2Fadmin/users',
  '/x/..%5cadmin/users',
  '/x/..;/admin/users',
  '/x/%252e%252e/admin/users',
  '/%61dmin/users',
  '/%2561dmin/users',
  '/%25%36%31dmin/users',
  '/%2Fadmin/users',
  '/admin%2fusers',
  '/admin%252Fusers',
  '/admin%5Cusers',
  '/admin\\users',
  '/admin/.%2fusers',
  '/admin;a=b/users',
  '/;/admin/users',
  '/admin/users;a=b',
  '/admin/users#x',
  '/admin/users%23x',
  '/admin/users%3fx',
  '/admin/users/',
  '/admin/users/.',
  '/ADMIN/Users',
  '/%41dmin/users',
];

export const HOST_SPELLINGS = [
  'admin.example.com',
  'ADMIN.Example.com',
  'admin.example.com.',
  'admin.example.com:80',
  'admin.example.com.:8080',
  'admin.example.com:',
  '%61dmin.example.com',
];
