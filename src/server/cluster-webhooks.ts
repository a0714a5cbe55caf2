import type { Server } from 'node:https';
import type { Database } from '../base/database.ts';
import type { KeyPair } from '../identity/certificate.ts';
import { admissionServer } from '../kubernetes/admission.ts';
import { injectionWebhook } from '../kubernetes/inject.ts';
import type { Election } from '../kubernetes/leader.ts';
import type { Report } from '../kubernetes/retry.ts';
import type { RehearsalThread } from '../kubernetes/validation/rehearsal-thread.ts';
import { validator } from '../kubernetes/validation/validate.ts';
import { keepWebhooksTrusting, servingCertificate } from '../kubernetes/webhook-trust.ts';
import type { InjectorOptions } from '../lower/injection/inject-pod.ts';
import type { KubeApi } from '../sources/kubernetes/api.ts';

interface WebhookOptions {
  readonly api: KubeApi;
  readonly hosts?: readonly string[];
  readonly db: Database;
  readonly injection: InjectorOptions;
  readonly root: KeyPair;
  readonly election: Election;
  readonly rehearsals: RehearsalThread;
  readonly report: Report;
}

export async function webhookServer(options: WebhookOptions): Promise<Server> {
  const { api, hosts = [], root, election, rehearsals, report } = options;
  election.whileLeading((term) => keepWebhooksTrusting(api, root.certificate, report, term));
  return admissionServer(await servingCertificate(root, hosts), {
    '/inject': injectionWebhook({ ...options.injection, db: options.db }),
    '/validate': validator((candidate) => rehearsals.judge(candidate)),
  });
}
