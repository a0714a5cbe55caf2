// Bundles the CLI, the library and the dashboard's page. Each command is a chunk of its own, so that starting one loads only what it uses.
import { readdirSync, rmSync, statSync } from 'node:fs';
import { build } from 'esbuild';
import { writeLicenses } from './licenses.mjs';
import { sharedShapes } from './shared-shapes.mjs';

const { metafile } = await build({
  entryPoints: {
    cli: 'src/cli/bin.ts',
    index: 'src/library/index.ts',
    adapter: 'src/library/adapter.ts',
    'mixer-worker': 'src/server/mixer/worker.ts',
    'typescript-hooks': 'src/mixer/typescript-hooks.ts',
    'signing-worker': 'src/identity/signing-worker.ts',
    'validation-worker': 'src/kubernetes/validation/worker.ts',
  },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  plugins: [sharedShapes],
  target: 'node20.19',
  // Bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  metafile: true,
  logLevel: 'warning',
});

const page = await build({
  entryPoints: ['src/dashboard/index.html', 'src/dashboard/icon.svg', 'src/dashboard/main.tsx'],
  outdir: 'dist/dashboard',
  loader: { '.html': 'copy', '.svg': 'copy' },
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2023',
  define: { 'process.env.NODE_ENV': '"production"' },
  metafile: true,
  logLevel: 'warning',
});

// Chunks are named by their content, so old ones would pile up. Recent ones stay for a program that is still running.
const KEEP_MS = 10 * 60 * 1000;
for (const path of readdirSync('dist').map((name) => `dist/${name}`)) {
  const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  if (path.endsWith('.js') && !metafile.outputs[path] && age > KEEP_MS) rmSync(path, { force: true });
}

writeLicenses(Object.keys({ ...metafile.inputs, ...page.metafile.inputs }), 'dist/LICENSES.txt');
