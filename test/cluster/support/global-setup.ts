import { createServer } from 'node:http';
import type { TestProject } from 'vitest/node';
import { listen } from '../../../src/server/listen.ts';
import { clusterIn, SWITCH } from './cluster-access.ts';
import { startKubernetes } from './control-plane.ts';
import { mustRun } from './programs.ts';

/** One cluster for the whole run, with the chart installed. */
export async function setup(project: TestProject) {
  const kubernetes = await startKubernetes();
  try {
    const cluster = clusterIn(kubernetes.folder);
    // Most tests run no webhook server, and some need to store what it would refuse.
    await cluster.helm([
      'install',
      'glassmesh',
      'chart',
      '--create-namespace',
      '--set',
      'validation.failurePolicy=Ignore',
    ]);
    await cluster.untilCrdsAreServed();
    // The API server calls webhooks at their Service's address.
    await mustRun('ip', ['address', 'add', await cluster.serviceAddress(), 'dev', 'lo']);
  } catch (error) {
    await kubernetes.stop();
    throw error;
  }
  const server = createServer(async ({ url }, response) => {
    await (url === '/stop' ? kubernetes.stopApiServer() : kubernetes.startApiServer());
    response.end();
  });
  const { close } = await listen(server, SWITCH, "the API server's switch");
  project.provide('clusterFolder', kubernetes.folder);
  return () => Promise.all([close(), kubernetes.stop()]);
}
