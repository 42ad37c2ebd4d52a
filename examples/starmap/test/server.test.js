import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { join, startServer, until } from "./server.js";

const holds = (client, cubes) => until(() => client.sky.mirror.levels.size === cubes);

async function serverFor(t, ...options) {
  const server = await startServer(...options);
  t.after(async () => assert.equal(await server.stop(), 0));
  return server;
}

async function refusal(socket) {
  const [fault] = await once(socket, "error");
  return fault.message;
}

test("a client gets its bubble, a capped radius and a restart, and leaves nothing behind", async (t) => {
  const server = await serverFor(t, "--max-radius=8");
  const client = await join(server, [5, 5, 5]);
  await holds(client, 2109);
  client.say({ radius: 4 });
  await holds(client, 257);
  client.say({ radius: 1e9 });
  await holds(client, 2109);
  const before = client.sky.counts();
  client.sky.cubes.clear();
  client.say({ restart: true });
  await until(() => client.sky.counts().stars === before.stars);

  client.socket.close();
  await until(async () => (await server.status()).cubes_needed === 0);
  const { clients, cubes_stored: stored, bodies } = await server.status();
  assert.deepEqual([clients, stored, bodies], [0, 0, 0]);
});

test("it serves only its own files, to its own page, up to its limit of clients", async (t) => {
  const server = await serverFor(t, "--max-clients=1");
  assert.match(await (await fetch(server.url)).text(), /<canvas/);
  assert.equal((await fetch(new URL("..%2fmain.cpp", server.url))).status, 404);
  assert.match(await refusal(server.open({ origin: "http://elsewhere.example" })), /403/);
  const renamed = { origin: "http://elsewhere.example", headers: { host: "elsewhere.example" } };
  assert.match(await refusal(server.open(renamed)), /403/);
  await join(server, [0, 0, 0], { origin: server.url.origin });
  assert.match(await refusal(server.open()), /503/);
});

test("a bad or stalled client is dropped, and the others go on", async (t) => {
  const server = await serverFor(t, "--max-radius=4", "--stall-seconds=2");
  const good = await join(server, [5, 5, 5]);
  const misdeeds = [
    (client) => client.socket.send("{"),
    (client) => client.say({ move: [1, 2] }),
    (client) => client.say({ move: ["north", 0, 0] }),
    (client) => client.socket.send('{"move":[1e999,0,0]}'),
    (client) => client.say({ radius: 5, padding: "x".repeat(300) }),
    (client) => Array.from({ length: 300 }, () => client.say({ move: [500, 0, 0] })),
    (client) => client.socket.pause(),
  ];
  for (const misdeed of misdeeds) {
    const bad = await join(server, [500, 0, 0]);
    await holds(bad, 257);
    misdeed(bad);
    await until(async () => (await server.status()).cubes_needed === 257);
    bad.socket.terminate();
  }
  good.say({ move: [1e300, 5, 5] });
  await until(() => good.sky.mirror.center[0] > 10);
  assert.equal((await server.status()).clients, 1);
});
