// Starts the real server, and speaks to it as a client would.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";

import { Sky } from "../web/sky.js";

export async function startServer(...options) {
  const port = options.some((option) => option.startsWith("--port")) ? [] : ["--port=0"];
  const child = spawn(process.env.STARMAP, [...port, ...options], { stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const [line] = await once(child.stdout, "data");
  const url = new URL(String(line).match(/http\S+/)[0]);
  return {
    url,
    status: async () => (await fetch(new URL("status", url))).json(),
    open: (settings) => new WebSocket(`ws://${url.host}/stream`, settings),
    async stop() {
      child.kill();
      return (await exited)[0];
    },
  };
}

export async function join(server, position, settings) {
  const socket = server.open(settings);
  const client = { socket, sky: new Sky(), say: (command) => socket.send(JSON.stringify(command)) };
  socket.on("message", (message) => client.sky.apply(message));
  await once(socket, "open");
  socket.on("error", () => {});
  client.say({ move: position });
  return client;
}

/** Repeats a command, as a client must that has nothing new to say. */
export function keepAlive(client, command) {
  const timer = setInterval(() => client.say(command), 250);
  client.socket.on("close", () => clearInterval(timer));
}

export async function until(condition, seconds = 30) {
  for (const end = Date.now() + 1000 * seconds; !(await condition()); await sleep(25)) {
    if (Date.now() > end) throw new Error(`timed out waiting for ${condition}`);
  }
}
