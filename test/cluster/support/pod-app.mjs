// A test pod's application. It says what it saw of each request.
import { createServer } from 'node:http';

let isSick = false;
const held = [];

createServer(({ url, headers, socket }, response) => {
  if (url === '/metrics') return response.end('app_orders_total 7\n');
  if (url === '/hold') return held.push(response);
  if (url === '/held') return response.end(String(held.length));
  if (url === '/release') for (const each of held.splice(0)) each.end('released');
  if (url === '/toggle') isSick = !isSick;
  response.statusCode = url === '/healthy' && isSick ? 500 : 200;
  response.end(JSON.stringify({ headers, source: socket.remoteAddress.replace('::ffff:', '') }));
}).listen(8080, () => console.log('listening'));
