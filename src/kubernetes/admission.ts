import { createServer, type Server } from 'node:https';
import { getRequestListener } from '@hono/node-server';
import { Hono, type MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { type Fields, isObject } from '../envoy/json.ts';
import type { KeyPair } from '../identity/certificate.ts';
import { inMebibytes, LIMITS } from '../resources/limits.ts';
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

interface JsonPatchOperation {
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

const PATIENCE_MS = 30_000;
/** The API server keeps an idle connection for 90 s, and fails a review that it sends just as we close one. */
const IDLE_MS = 100_000;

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

/** Anyone who reaches the port can send one, so only a few may be in memory at once. The API server tries again. */
function fewLargeOnes(): MiddlewareHandler {
  let open = 0;
  return async (context, next) => {
    if (Number(context.req.header('content-length')) <= LIMITS.smallReviewBytes) return next();
    if (open >= LIMITS.largeReviews)
      return context.text(`more than ${LIMITS.largeReviews} large reviews are under way`, 429, { 'retry-after': '1' });
    open++;
    return next().finally(() => open--);
  };
}

/** Admission webhooks by path. */
export function admissionServer({ certificate, key }: KeyPair, webhooks: Readonly<Record<string, Admit>>): Server {
  const app = new Hono().use(
    fewLargeOnes(),
    bodyLimit({
      maxSize: LIMITS.reviewBytes,
      onError: (context) => context.text(`a review may have at most ${inMebibytes(LIMITS.reviewBytes)}`, 413),
    }),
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
  const patience = { handshakeTimeout: PATIENCE_MS, requestTimeout: PATIENCE_MS, headersTimeout: PATIENCE_MS };
  return createServer({ cert: certificate, key, keepAliveTimeout: IDLE_MS, ...patience }, listener);
}
