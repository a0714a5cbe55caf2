// `analyze --with-envoy`: Envoy's own verdict on each distinct set of patches.
import { readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { completeBootstrap } from '../../agent/bootstrap.ts';
import { findEnvoy } from '../../agent/find-envoy.ts';
import { createPrivateFolder } from '../../agent/private-folder.ts';
import { startTethered } from '../../agent/tethered-process.ts';
import { uniqueBy } from '../../base/collections.ts';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { type Draft, draftOf } from '../../compile/draft.ts';
import { encode } from '../../envoy/encode.ts';
import { staticConfig } from '../../inspect/analyze/static-config.ts';
import type { Survey } from '../../inspect/analyze/survey.ts';
import type { View } from '../../inspect/analyze/views.ts';
import { idOf } from '../../resources/kinds.ts';

interface EnvoyOptions {
  readonly envoy?: string;
  readonly envoyTimeout: number;
}

/** Envoy's reason, or nothing if it takes the config. */
type Judge = (draft: Draft) => Promise<string | undefined>;

const LONGEST_REASON = 400;

/** Envoy quotes the config that it refuses, and the start of a script, and either may hold a credential. */
function reasonIn(log: string): string | undefined {
  const reason = /error initializing configuration '[^']*': (.*)/s.exec(log)?.[1];
  const constraint = reason && /Proto constraint validation failed \((.*?)\)(?::|$)/ms.exec(reason)?.[1];
  return (constraint ?? reason)
    ?.replace(/\[string ".*?"\]/gs, '[script]')
    .split('\n', 1)[0]
    ?.slice(0, LONGEST_REASON);
}

function judgeWith(program: string, folder: string, seconds: number): Judge {
  let count = 0;
  return async ({ config, selection }) => {
    const [file, logFile] = [join(folder, `${++count}.pb`), join(folder, `${count}.log`)];
    const admin = { pipe: { path: join(folder, 'admin') } };
    const bootstrap = completeBootstrap(staticConfig(config), {
      admin,
      runtimeValues: selection.proxy.config.runtimeValues,
    });
    await writeFile(file, encode('envoy.config.bootstrap.v3.Bootstrap', bootstrap));
    const args = [
      '--mode',
      'validate',
      '--config-path',
      file,
      '--log-level',
      'critical',
      '--allow-unknown-static-fields',
    ];
    // The scripts get none of the user's environment.
    const envoy = startTethered({ command: program, args, logFile, cwd: folder, env: {} });
    let isLate = false;
    const timer = setTimeout(() => {
      isLate = true;
      void envoy.stop();
    }, seconds * 1000);
    const ending = await envoy.ended;
    clearTimeout(timer);
    if (isLate) return `it did not finish loading within ${seconds} s, as when a script loops`;
    return ending === 'status 0' ? undefined : (reasonIn(await readFile(logFile, 'utf8')) ?? `it ended with ${ending}`);
  };
}

/** Lets the filters in one at a time, in their order, and keeps out each that Envoy then objects to. */
async function judgeView({ db }: Survey, { identity, draft, proxy }: View, judge: Judge): Promise<Diagnostic[]> {
  const ofAll = draft.faults.length ? undefined : await judge(draft);
  if (!draft.faults.length && !ofAll) return [];
  const rejection = (object: string, reason: string): Diagnostic => ({
    code: 'rejected-by-envoy',
    severity: 'error',
    message: `Envoy rejected the config that ${object} makes: ${reason}`,
    note: `asked for ${proxy.id}`,
    help: "correct what Envoy's message names; a file or an extension that only the pod has may also be the cause",
    object,
  });
  const ids = draft.selection.filters.map(idOf);
  const without = (out: readonly string[]): Draft => draftOf(db, identity, { substitutes: out.map((id) => ({ id })) });
  const bare = without(ids);
  if (bare.faults.length) return [];
  const ownReason = await judge(bare);
  if (ownReason) return [rejection(`Pod/${proxy.namespace}/${proxy.name}`, ownReason)];

  const found: Diagnostic[] = [];
  const out: string[] = [];
  for (const [at, id] of ids.entries()) {
    const trial = without([...out, ...ids.slice(at + 1)]);
    // What verification finds is reported already.
    const isAll = !out.length && at === ids.length - 1;
    const reason = isAll ? ofAll : trial.faults.length ? undefined : await judge(trial);
    if (reason) found.push(rejection(id, reason));
    if (reason || trial.faults.length) out.push(id);
  }
  // Filters may be valid only together, as when a later one adds the cluster that an earlier one names.
  for (const id of found.length > 1 || out.at(-1) !== ids.at(-1) ? [...out] : []) {
    const trial = without(out.filter((other) => other !== id));
    if (!trial.faults.length && !(await judge(trial))) out.splice(out.indexOf(id), 1);
  }
  return found.filter(({ object = '' }) => out.includes(object));
}

export async function askEnvoy(survey: Survey, { envoy, envoyTimeout }: EnvoyOptions): Promise<Diagnostic[]> {
  const program = await findEnvoy({ envoy, log: (line) => process.stderr.write(`${line}\n`) });
  const folder = await createPrivateFolder(tmpdir());
  try {
    const judge = judgeWith(program, folder.path, envoyTimeout);
    const patchesIn = (view: View): string =>
      `${view.proxy.role} ${survey.runs.map(({ applied }) => Number(applied.includes(view)))}`;
    const found: Diagnostic[] = [];
    for (const view of uniqueBy(survey.views, patchesIn)) found.push(...(await judgeView(survey, view, judge)));
    return uniqueBy(found, ({ message }) => message);
  } finally {
    await folder.remove();
  }
}
