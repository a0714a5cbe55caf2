import { setFlagsFromString } from 'node:v8';

/** Later releases have other flags. */
const IS_NODE_20 = process.versions.node.startsWith('20.');

/** The compiler has much code that is warm and little that is hot, and V8 spends more on optimising it than that saves. */
function optimiseLess(): void {
  if (!IS_NODE_20) return;
  setFlagsFromString('--max-inlined-bytecode-size=100');
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=200');
  setFlagsFromString('--interrupt-budget=400000');
}

export function tuneForServing(): void {
  // Under steady change, V8 would let garbage grow to three times what is live.
  setFlagsFromString('--heap-growing-percent=100');
  // When changes are few, it would collect the whole heap up to three times over. Only a command line can stop all three.
  setFlagsFromString(IS_NODE_20 ? '--memory-reducer-single-gc' : '--memory-reducer-gc-count=1');
  optimiseLess();
}

/**
 * For a server whose modules are loaded. A change runs hundreds of functions once each, which V8 would interpret at
 * first, and then compile in the middle of later changes.
 */
export function compileOnFirstCall(): void {
  setFlagsFromString('--always-sparkplug');
}

/** For a command that compiles a mesh and ends. */
export function tuneForOneRun(): void {
  // Most of what it makes stays, and a small young generation would copy that again and again.
  setFlagsFromString('--semi-space-growth-factor=16');
  optimiseLess();
}
