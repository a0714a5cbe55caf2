import { createServer, type Server } from 'node:https';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { type Fields, isObject } from '../envoy/json.ts';
import type { KeyPair } from '../identity/certificate.ts';
import type { User } from './token-review.ts';

export interface AdmissionRequest {
  readonly uid: string;
  readonly operation: 'CREATE' | 'UPDATE' | 'DELETE' | 'CONNECT';
  readonly namespace?: string;
  readonly name?: string;
  readonly object: Fields;
  readonly oldObject?: Fields | null;
  readonly userInfo?: User;
  readonly dryRun?: boolean;
}

export interface JsonPatchOperation {
  readonly op: 'add' | 'remove' | 'replace';
  readonly path: string;
  readonly value?: unknown;
}

export interface Admission {
  readonly refusal?: string;
  readonly warnings?: readonly string[];
  readonly patch?: readonly JsonPatchOperation[];
}

export type Admit = (request: AdmissionRequest) => Admission | Promise<Admission>;

/** An object and its old version, of up to 3 MiB each. */
const LARGEST_REVIEW = 7 * 1024 * 1024;
const PATIENCE_MS = 30_000;

function reviewOf(uid: string, { refusal, warnings, patch }: Admission): object {
  const response = {
    uid,
    allowed: refusal === undefined,
    status: refusal === undefined ? undefined : { code: 400, message: refusal },
    // The API server drops a warning that has a line break or another control character.
    warnings: warnings?.map((warning) => warning.replace(/\p{Cc}+/gu, ' ')),
    ...(patch?.length && { patchType: 'JSONPatch', patch: Buffer.from(JSON.stringify(patch)).toString('base64') }),
  };
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response };
}

/** Admission webhooks by path. */
export function admissionServer({ certificate, key }: KeyPair, webhooks: Readonly<Record<string, Admit>>): Server {
  const app = new Hono().use(
    bodyLimit({ maxSize: LARGEST_REVIEW, onError: (context) => context.text('too large', 413) }),
  );
  for (const [path, admit] of Object.entries(webhooks)) {
    app.post(path, async (context) => {
      const request = (await context.req.json().catch(() => undefined))?.request;
      if (typeof request?.uid !== 'string' || !isObject(request.object?.metadata))
        return context.text('this is not an AdmissionReview with an object', 400);
      return context.json(reviewOf(request.uid, await admit(request)));
    });
  }
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  return createServer({ cert: certificate, key, requestTimeout: PATIENCE_MS, headersTimeout: PATIENCE_MS }, listener);
}
