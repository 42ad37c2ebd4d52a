// Usage: node test/load.js CLIENTS...
// For each count, flies that many websocket clients about the galaxy on loopback, and prints the server's tick rate.

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

import { startServer } from "./server.js";

const seconds = 10;
/** In light years a tick: each client crosses a cube about once in five seconds, so 1 % of them do on each tick. */
const speed = 0.08;

for (const count of process.argv.slice(2).map(Number)) {
  const server = await startServer(`--max-clients=${count}`, "--stall-seconds=60");
  const clients = [];
  let bytes = 0;
  for (let i = 0; i < count; i++) {
    const socket = server.open().on("message", (message) => (bytes += message.length));
    await once(socket, "open");
    const client = { socket, radius: 40 + (200 * i) / count, angle: 2.4 * i, height: 40 * Math.sin(i) };
    clients.push(client);
    move(client);
  }
  const flying = setInterval(() => clients.forEach(move), 50);
  await sleep(5000 + 3 * count); // Their first bubbles.
  const [before, bytesBefore, start] = [await server.status(), bytes, performance.now()];
  await sleep(1000 * seconds);
  const after = await server.status();
  const elapsed = (performance.now() - start) / 1000;
  const ticks = after.ticks - before.ticks;
  console.log(
    `${after.clients} of ${count} clients: ${(ticks / elapsed).toFixed(1)} ticks a second,`,
    `${((1000 * (after.busy_seconds - before.busy_seconds)) / ticks).toFixed(1)} ms a tick,`,
    `${((bytes - bytesBefore) / elapsed / count).toFixed(0)} bytes a second each`,
  );
  clearInterval(flying);
  for (const { socket } of clients) socket.terminate();
  await server.stop();
}

function move(client) {
  const angle = (client.angle += speed / client.radius);
  const position = [client.radius * Math.cos(angle), client.height, client.radius * Math.sin(angle)];
  client.socket.send(JSON.stringify({ move: position }));
}
