// Loaded into `serve`. On SIGUSR2 it prints the memory that is still in use after a collection.
process.on('SIGUSR2', () => {
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  console.log(`memory in use: ${heapUsed + external}`);
});
