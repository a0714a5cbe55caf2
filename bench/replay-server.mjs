// A bare HTTP/2 server that gives every proxy the same recorded answers.   node bench/replay-server.mjs FILE PORT
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http2';
import { deserialize } from 'node:v8';

const [file, port] = process.argv.slice(2);
const { answers, changes } = deserialize(readFileSync(file));
const streams = [];

createServer()
  .on('stream', (stream) => {
    const unanswered = new Map(answers);
    streams.push(stream);
    stream.respond({ ':status': 200, 'content-type': 'application/grpc' });
    stream.on('error', () => {});
    stream.on('data', (request) => {
      for (const [type, answer] of unanswered) {
        if (request.includes(`.${type}`) && unanswered.delete(type)) stream.write(answer);
      }
    });
  })
  .listen(Number(port), '127.0.0.1');

// Each signal sends the next change to as many proxies as it reached.
process.on('SIGUSR2', () => {
  const { message, reached } = changes.shift();
  for (const stream of streams.slice(-reached)) stream.write(message);
});
