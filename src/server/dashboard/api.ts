// The page, and the answers that only it asks for. The rest is the admin API's.
import type { Handler, Hono } from 'hono';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { analyze } from '../../inspect/analyze/analyze.ts';
import { explainCode } from '../../inspect/analyze/codes.ts';
import { withoutSecrets } from '../../inspect/analyze/redact.ts';
import { answer as blame } from '../../inspect/answers/blame.ts';
import { answer as describe } from '../../inspect/answers/describe.ts';
import { filterMatrix } from '../../inspect/explain/matrix.ts';
import { findProxy } from '../../inspect/find-proxy.ts';
import type { Traffic } from '../../inspect/graph/flows.ts';
import { serviceGraph } from '../../inspect/graph/graph.ts';
import type { Inspection, Question } from '../../inspect/inspection.ts';
import { pictureProxy } from '../../inspect/picture/picture.ts';
import { replay } from '../../inspect/replay.ts';
import type { AdminSubject } from '../admin.ts';
import { inspectionOf, knownProxies } from '../inspection.ts';
import { localApp } from '../local-app.ts';
import { traceRunning } from '../trace-running.ts';
import { kept } from './kept.ts';
import { pageFiles } from './page.ts';
import { profileApi } from './profiler.ts';
import { pulseOf } from './pulse.ts';
import { scrapedTraffic } from './scraped-traffic.ts';
import { sourceView } from './source.ts';

const UNMEASURED: Traffic = { flows: [], seconds: 0 };

/** A finding quotes its line, and a page is shown to others. */
const discreet = <Answer extends { readonly diagnostics: readonly Diagnostic[] }>(answer: Answer): Answer => ({
  ...answer,
  diagnostics: answer.diagnostics.map(withoutSecrets),
});

export function dashboardApi(subject: AdminSubject): Hono {
  const { compiler, envoyAdmin, locate } = subject;
  const pulse = pulseOf(subject);
  const revision = (): string => pulse().revision;
  // Replaying a large mesh takes longer than any answer, so the clicks between two changes share one replay.
  const recording = kept(revision, () => replay(compiler));
  const traffic = envoyAdmin ? scrapedTraffic(compiler, envoyAdmin) : () => UNMEASURED;
  const recorded = (answer: (inspection: Inspection, question: Question) => object) => (question: Question) =>
    answer(inspectionOf(subject, recording()), question);

  const answers: Record<string, (question: Question) => object | Promise<object>> = {
    pulse,
    traffic,
    analyze: kept(revision, () => analyze(compiler, knownProxies(compiler), subject)),
    graph: kept(revision, () => serviceGraph(compiler.db, knownProxies(compiler))),
    matrix: kept(revision, () => filterMatrix(inspectionOf(subject, replay(compiler, 'explaining')))),
    picture: recorded((inspection, { proxy = '' }) =>
      discreet(pictureProxy(inspection, findProxy(inspection.proxies, proxy))),
    ),
    blame: recorded(blame),
    describe: recorded((inspection, { proxy = '' }) => describe(inspection, { proxy })),
    trace: (question) => discreet(traceRunning(compiler, question as Record<string, string>, locate, recording)),
    source: (question) => sourceView(compiler.db, subject, question),
    code: ({ code = '' }) => ({ help: explainCode(code) }),
  };
  const app = localApp().route('/', pageFiles()).route('/', profileApi(subject.profileInput));
  for (const [name, answer] of Object.entries(answers)) {
    const handler: Handler = async (context) => context.json(await answer(context.req.query()));
    app.get(`/api/v1/page/${name}`, handler);
  }
  return app;
}
