import { Compiler } from '../../compile/compiler.ts';
import { type ControlPlane, startControlPlane } from '../../server/control-plane.ts';
import { StateDir } from '../../server/state-dir.ts';
import { type Update, watchFiles } from '../../sources/watch.ts';
import { reportInputs, requirePaths } from '../input/load.ts';
import { printDiagnostics } from '../output/diagnostics.ts';
import { formatRollout } from '../output/rollout.ts';
import type { ServeOptions } from './serve-options.ts';
import { announce, type CommonSettings, say, showEvent, untilStopped } from './serve-report.ts';

async function follow(plane: ControlPlane, { edited, changes, diagnostics, noticedAt }: Update): Promise<void> {
  printDiagnostics(diagnostics);
  if (changes.length) say(formatRollout(edited, await plane.apply(changes, noticedAt, { edited })));
}

export async function serve(options: ServeOptions, common: CommonSettings): Promise<void> {
  const paths = requirePaths(options.filename);
  const state = options.stateDir === undefined ? undefined : new StateDir(options.stateDir);
  const compiler = new Compiler({ target: 'glassmesh', record: await state?.read('accepted') });

  let plane: ControlPlane | undefined;
  const early: Update[] = [];
  const inputs = await watchFiles({ paths, namespace: options.namespace, target: 'glassmesh' }, (update) =>
    plane ? void follow(plane, update) : early.push(update),
  );
  try {
    reportInputs(inputs);
    const stopped = untilStopped();
    plane = await startControlPlane({
      compiler,
      inputs,
      changes: inputs.changes,
      state,
      adapter: options.adapter,
      onEvent: showEvent,
      ...common,
    });
    announce(plane);
    if (!state) say('There is no --state-dir, so the CA lasts until this process ends and `bootstrap` cannot use it.');
    for (const update of early.splice(0)) void follow(plane, update);
    await stopped;
  } finally {
    await inputs.close();
    await plane?.close();
  }
}
