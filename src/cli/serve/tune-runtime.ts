import { setFlagsFromString } from 'node:v8';

export function tuneRuntime(): void {
  // Under steady change, V8 would let garbage grow to three times what is live.
  setFlagsFromString('--heap-growing-percent=50');
  // The compiler has much code that is warm and little that is hot, and Node 20 spends more on optimising it than
  // that saves. Later releases have other flags.
  if (!process.versions.node.startsWith('20.')) return;
  setFlagsFromString('--max-inlined-bytecode-size=100');
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=200');
  setFlagsFromString('--interrupt-budget=400000');
}
