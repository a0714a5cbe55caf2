import { execFileSync } from 'node:child_process';
import { findEnvoy } from '../../src/agent/find-envoy.ts';

/** Builds the CLI, and finds or downloads Envoy as `up` would. Every test then finds it in GLASSMESH_ENVOY. */
export async function setup() {
  execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
  process.env.GLASSMESH_ENVOY = await findEnvoy({ log: console.log });
}
