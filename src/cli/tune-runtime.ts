import { setFlagsFromString } from 'node:v8';

/**
 * The compiler has much code that is warm and little that is hot, and Node 20 spends more on optimising it than that
 * saves. Later releases have other flags.
 */
function optimiseLess(): void {
  if (!process.versions.node.startsWith('20.')) return;
  setFlagsFromString('--max-inlined-bytecode-size=100');
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=200');
  setFlagsFromString('--interrupt-budget=400000');
}

export function tuneForServing(): void {
  // Under steady change, V8 would let garbage grow to three times what is live.
  setFlagsFromString('--heap-growing-percent=100');
  // Between small changes, it would collect the whole heap three times over, for memory that the next large one takes.
  setFlagsFromString('--no-memory-reducer');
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
