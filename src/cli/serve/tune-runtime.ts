import { setFlagsFromString } from 'node:v8';

/** V8's defaults suit a page that runs a few hot loops. A control plane has much code that is warm, and a large heap. */
export function tuneRuntime(): void {
  // By default the heap may grow to four times what is live.
  setFlagsFromString('--heap-growing-percent=50');
  // Later releases have a middle tier, and spend far less on optimising.
  if (!process.versions.node.startsWith('20.')) return;
  setFlagsFromString('--max-inlined-bytecode-size=100');
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=200');
  setFlagsFromString('--interrupt-budget=400000');
}
