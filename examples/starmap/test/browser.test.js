import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { test } from "node:test";
import { chromium } from "playwright-core";

import { startServer, until } from "./server.js";

test("the page flies to a planet and back, and holds what it should", async (t) => {
  let server = await startServer();
  const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  t.after(() => Promise.all([browser.close(), server.stop()]));
  const page = await browser.newPage({ viewport: { width: 1200, height: 700 } });
  const faults = [];
  page.on("pageerror", (fault) => faults.push(fault));
  page.on("console", (entry) => entry.type() === "warning" && faults.push(entry.text()));
  page.on("request", (request) => request.url().startsWith(server.url) || faults.push(request.url()));
  await page.goto(server.url.href);

  const state = () =>
    page.evaluate(async () => {
      const { sky, pilot } = await import("/main.js");
      const { center, bubble, levels } = sky.mirror;
      const misplaced = [...levels].filter(([key, level]) => {
        const squared = key.split(",").reduce((sum, at, axis) => sum + (at - center[axis]) ** 2, 0);
        return bubble.radii.findIndex((radius) => squared <= radius ** 2) !== level;
      }).length;
      const { touring, position, yaw } = pilot;
      return { ...sky.counts(), misplaced, touring, position, yaw, share: sky.bytesReceived / sky.bytesToResend };
    });
  const settled = async (cubes, picture) => {
    let now;
    await until(async () => !(now = await state()).touring && now.cubes === cubes && now.misplaced === 0, 120);
    await until(async () => (await page.textContent("#cubes")) === cubes.toLocaleString("en"));
    if (picture && process.env.PICTURES) await page.screenshot({ path: `${process.env.PICTURES}/${picture}` });
    return now;
  };

  const atHome = await settled(17077);
  assert.ok(atHome.stars > 1000 && atHome.coloured < atHome.stars / 4 && atHome.planets === 0);

  await page.click("#visit");
  await until(async () => (await state()).moons > 0, 120);
  const atPlanet = await settled(17077, "starmap-planet.png");
  assert.ok(atPlanet.planets >= 2 && atPlanet.moons >= 2 && atPlanet.coloured > 0);

  await page.click("#home");
  const back = await settled(17077, "starmap-galaxy.png");
  assert.deepEqual([back.stars, back.coloured, back.planets, back.moons], [atHome.stars, atHome.coloured, 0, 0]);
  assert.ok(back.share < 0.3);

  await page.keyboard.down("w");
  await until(async () => (await state()).position[2] < back.position[2] - 1);
  await page.keyboard.up("w");
  await page.mouse.move(600, 400);
  await page.mouse.down();
  await page.mouse.move(700, 400, { steps: 2 });
  await page.mouse.up();
  assert.ok((await state()).yaw < back.yaw);

  await page.fill("#radius", "8");
  await settled(2109);
  await server.stop();
  await until(async () => (await page.textContent("#status")) === "reconnecting");
  await page.fill("#radius", "32");
  server = await startServer(`--port=${server.url.port}`, "--max-radius=12");
  await settled(7153);
  assert.equal(await page.textContent("#radii"), "3 and 12");
  assert.deepEqual(faults, []);
});
