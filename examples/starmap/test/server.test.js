import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { test } from "node:test";

import { join, keepAlive, startServer, until } from "./server.js";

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

async function closing(socket) {
  const [code, reason] = await once(socket, "close");
  return `${code} ${reason}`;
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

test("the radius gives way to the limit on cubes, and a quiet server still speaks", async (t) => {
  const server = await serverFor(t, "--max-cubes=2200");
  const first = await join(server, [5, 5, 5]);
  await holds(first, 2109);
  await until(() => first.sky.radiusCap === 8);
  await join(server, [900, 0, 0]);
  await holds(first, 925);
  await until(() => first.sky.radiusCap === 6);
  await once(first.socket, "message");
  await once(first.socket, "message");
});

test("at the least radius every cube that touches the centre is fine", async (t) => {
  const server = await serverFor(t, "--max-radius=4");
  const client = await join(server, [5, 5, 5]);
  await holds(client, 257);
  for (const cube of ["1,0,0", "1,1,0", "-1,-1,-1"]) assert.equal(client.sky.mirror.levels.get(cube), 0, cube);
});

test("it serves only its own files, to its own page, up to its limit of clients", async (t) => {
  const server = await serverFor(t, "--max-clients=1");
  assert.match(await (await fetch(server.url)).text(), /<canvas/);
  assert.equal((await fetch(new URL("..%2fmain.cpp", server.url))).status, 404);
  assert.match(await refusal(server.open({ origin: "http://elsewhere.example" })), /403/);
  const renamed = { origin: "http://elsewhere.example", headers: { host: "elsewhere.example" } };
  assert.match(await refusal(server.open(renamed)), /403/);
  await join(server, [0, 0, 0], { origin: server.url.origin });
  assert.equal(await closing(server.open()), "1013 The server is full.");
  assert.equal((await server.status()).clients, 1);
});

test("a bad or stalled client is dropped, and the others go on", async (t) => {
  const server = await serverFor(t, "--max-radius=4", "--stall-seconds=2");
  const good = await join(server, [5, 5, 5]);
  keepAlive(good, { restart: false });
  const notACommand = "1007 That is not a command.";
  const misdeeds = [
    [notACommand, (client) => client.socket.send("{")],
    [notACommand, (client) => client.say({ move: [1, 2] })],
    [notACommand, (client) => client.say({ move: ["north", 0, 0] })],
    [notACommand, (client) => client.socket.send('{"move":[1e999,0,0]}')],
    ["1009 The command is too long.", (client) => client.say({ radius: 5, padding: "x".repeat(300) })],
    ["1008 Too many commands.", (client) => Array.from({ length: 300 }, () => client.say({ move: [500, 0, 0] }))],
    ["1008 No command came in time.", (client) => client.socket.pause()],
  ];
  for (const [expected, misdeed] of misdeeds) {
    const bad = await join(server, [500, 0, 0]);
    await holds(bad, 257);
    const closed = closing(bad.socket);
    misdeed(bad);
    await until(async () => (await server.status()).cubes_needed === 257);
    bad.socket.resume();
    assert.equal(await closed, expected);
  }
  good.say({ move: [1e300, 5, 5] });
  await until(() => good.sky.mirror.center[0] > 10);
  assert.equal((await server.status()).clients, 1);
});

test("pongs do not keep a client's place", { timeout: 20_000 }, async (t) => {
  const server = await serverFor(t, "--max-radius=4", "--stall-seconds=0.5");
  const { socket } = await join(server, [5, 5, 5]);
  const pongs = setInterval(() => socket.pong(), 50);
  t.after(() => clearInterval(pongs));
  assert.equal(await closing(socket), "1008 No command came in time.");
  assert.equal((await server.status()).clients, 0);
});

test("a client that never answers the Close frame is cut off", { timeout: 20_000 }, async (t) => {
  const server = await serverFor(t, "--stall-seconds=0.5");
  const socket = connect(server.url.port, server.url.hostname);
  const handshake = [
    "GET /stream HTTP/1.1",
    `Host: ${server.url.host}`,
    "Connection: Upgrade",
    "Upgrade: websocket",
    "Sec-WebSocket-Version: 13",
    `Sec-WebSocket-Key: ${Buffer.alloc(16).toString("base64")}`,
  ];
  socket.write(`${handshake.join("\r\n")}\r\n\r\n`);
  assert.match((await socket.toArray()).join(""), /No command came in time/);
});

test("idle sockets lock nobody out, and are closed", { timeout: 20_000 }, async (t) => {
  const server = await serverFor(t, "--max-radius=4", "--stall-seconds=3600");
  const idle = Array.from({ length: 256 }, () => connect(server.url.port, server.url.hostname));
  await Promise.all(idle.map((socket) => once(socket, "connect")));
  await holds(await join(server, [5, 5, 5]), 257);
  assert.equal((await server.status()).clients, 1);
  await until(() => idle.every((socket) => socket.destroyed));
});
