// The page, and the answers that only it asks for. The rest is the admin API's.
import type { Handler, Hono } from 'hono';
import type { Compiler } from '../../compile/compiler.ts';
import { filterMatrix } from '../../inspect/explain/matrix.ts';
import type { Traffic } from '../../inspect/graph/flows.ts';
import { serviceGraph } from '../../inspect/graph/graph.ts';
import type { Inspection, Question } from '../../inspect/inspection.ts';
import { pictureProxy } from '../../inspect/picture/picture.ts';
import { replay } from '../../inspect/replay.ts';
import type { AdminSubject } from '../admin.ts';
import { answer as blame } from '../answers/blame.ts';
import { answer as describe } from '../answers/describe.ts';
import { findProxy } from '../find-proxy.ts';
import { inspectionOf, knownProxies } from '../inspection.ts';
import { localApp } from '../local-app.ts';
import { traceRunning } from '../trace-running.ts';
import { pageFiles } from './page.ts';
import { pulseOf } from './pulse.ts';
import { scrapedTraffic } from './scraped-traffic.ts';
import { sourceView } from './source.ts';

const UNMEASURED: Traffic = { flows: [], seconds: 0 };
const KEEP_REPLAY_MS = 60_000;

/** Replaying a large mesh takes longer than any answer, so the clicks between two changes share one replay. */
function keptReplay(compiler: Compiler, revision: () => string): () => Compiler {
  let kept: { readonly revision: string; readonly replayed: Compiler } | undefined;
  let timer: NodeJS.Timeout | undefined;
  return () => {
    if (kept?.revision === revision()) return kept.replayed;
    clearTimeout(timer);
    timer = setTimeout(() => {
      kept = undefined;
    }, KEEP_REPLAY_MS).unref();
    kept = { replayed: replay(compiler), revision: revision() };
    return kept.replayed;
  };
}

export function dashboardApi(subject: AdminSubject): Hono {
  const { compiler, envoyAdmin, locate } = subject;
  const pulse = pulseOf(subject);
  const recording = keptReplay(compiler, () => pulse().revision);
  const traffic = envoyAdmin ? scrapedTraffic(compiler, envoyAdmin) : () => UNMEASURED;
  const recorded = (answer: (inspection: Inspection, question: Question) => object) => (question: Question) =>
    answer(inspectionOf(subject, recording()), question);

  const answers: Record<string, (question: Question) => object | Promise<object>> = {
    pulse,
    traffic,
    graph: () => serviceGraph(compiler.db, knownProxies(compiler)),
    matrix: () => filterMatrix(inspectionOf(subject, replay(compiler, 'explaining'))),
    picture: recorded((inspection, { proxy = '' }) => pictureProxy(inspection, findProxy(inspection.proxies, proxy))),
    blame: recorded(blame),
    describe: recorded((inspection, { proxy = '' }) => describe(inspection, { proxy })),
    trace: (question) => traceRunning(compiler, question as Record<string, string>, locate, recording),
    source: (question) => sourceView(compiler.db, subject, question),
    code: async ({ code = '' }) => ({ help: (await import('../../inspect/analyze/codes.ts')).explainCode(code) }),
  };
  const app = localApp().route('/', pageFiles());
  for (const [name, answer] of Object.entries(answers)) {
    const handler: Handler = async (context) => context.json(await answer(context.req.query()));
    app.get(`/api/v1/page/${name}`, handler);
  }
  return app;
}
