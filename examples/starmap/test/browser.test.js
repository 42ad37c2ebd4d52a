import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

import { join, startServer, until } from "./server.js";

let browser;
before(async () => {
  const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
});
after(() => browser?.close());

const phone = (width, height) => ({ viewport: { width, height }, hasTouch: true, isMobile: true });

/** A blank page and a server, both for the length of one test. */
async function setUp(t, device, ...options) {
  const server = await startServer(...options);
  const page = await browser.newPage(device);
  t.after(() => Promise.all([page.close(), server.stop()]));
  return { server, page };
}

const smallWindow = { viewport: { width: 640, height: 400 } };

async function openPage(t, device) {
  const { server, page } = await setUp(t, device, "--max-radius=8");
  await page.goto(server.url.href);
  await says(page, "#cubes", "2,109");
  return page;
}

const says = (page, selector, text) => until(async () => (await page.textContent(selector)) === text);

const camera = (page) =>
  page.evaluate(async () => {
    const { position, yaw, touring, axes } = (await import("/main.js")).pilot;
    return { position, yaw, touring, axes };
  });

async function visitPlanet(page) {
  await page.click("#visit");
  await until(async () => !(await camera(page)).touring && (await page.textContent("#moons")) !== "0", 120);
}

test("the page flies to a planet and back, and holds what it should", async (t) => {
  let server = await startServer();
  const page = await browser.newPage({ viewport: { width: 1200, height: 700 } });
  t.after(() => Promise.all([page.close(), server.stop()]));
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
      const resent = sky.bytesToResend;
      return { ...sky.counts(), misplaced, touring, position, yaw, resent, share: sky.bytesReceived / resent };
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

  const wide = await settled(17077);
  await page.fill("#radius", "8");
  assert.ok((await settled(2109)).resent > wide.resent);
  await server.stop();
  await until(async () => (await page.textContent("#status")) === "reconnecting");
  await page.fill("#radius", "32");
  server = await startServer(`--port=${server.url.port}`, "--max-radius=12");
  await settled(7153);
  assert.equal(await page.textContent("#asked"), "32 cubes");
  await says(page, "#granted", "capped at 12");
  await says(page, "#radii", "Stars within 12, colour within 3");
  assert.deepEqual(faults, []);
});

for (const [width, height] of [
  [390, 720],
  [667, 320],
]) {
  test(`at ${width} by ${height} the view is clear, the controls are in reach and the moons are in frame`, async (t) => {
    const page = await openPage(t, phone(width, height));
    const box = (selector) => page.locator(selector).boundingBox();
    const view = await box("#view");
    const panel = await box("aside");
    assert.ok(view.width * view.height > 0.6 * width * height);
    assert.ok(panel.y >= view.y + view.height - 1 || view.x >= panel.x + panel.width - 1);
    for (const control of ["#status", "summary", "#radius", "#visit", "#home"]) {
      const at = await box(control);
      assert.ok(at.x >= 0 && at.y >= 0 && at.x + at.width <= width && at.y + at.height <= height, control);
    }

    await visitPlanet(page);
    if (process.env.PICTURES) await page.screenshot({ path: `${process.env.PICTURES}/starmap-${width}x${height}.png` });
    const moons = await page.evaluate(async () => {
      const { sky, painter } = await import("/main.js");
      const planets = [...sky.systems.values()].filter((system) => system.isPlanet);
      return planets.flatMap((planet) => planet.children).map((moon) => painter.project(moon.at));
    });
    assert.ok(moons.length >= 2);
    for (const { x, y } of moons) assert.ok(x > 0 && x < view.width && y > 0 && y < view.height, `${x}, ${y}`);
  });
}

test("one finger looks round, and two fly", async (t) => {
  const page = await openPage(t, phone(390, 720));
  const devtools = await page.context().newCDPSession(page);
  const touch = (type, xs) =>
    devtools.send("Input.dispatchTouchEvent", { type, touchPoints: xs.map((x, id) => ({ x, y: 200, id })) });
  const swipe = async (from, to) => {
    const start = await camera(page);
    await touch("touchStart", from);
    await touch("touchMove", to);
    await touch("touchEnd", []);
    const end = await camera(page);
    const along = (axis) => axis.reduce((sum, a, i) => sum + a * (end.position[i] - start.position[i]), 0);
    return { turned: end.yaw - start.yaw, forward: along(start.axes.forward), right: along(start.axes.right) };
  };

  const spread = await swipe([160, 220], [100, 280]);
  assert.ok(spread.forward > 5);
  assert.equal(spread.turned, 0);
  assert.ok((await swipe([100, 280], [160, 220])).forward < -5);
  assert.ok((await swipe([100, 200], [160, 260])).right < -5);
  const look = await swipe([100], [200]);
  assert.ok(look.turned < 0);
  assert.equal(look.forward, 0);
});

test("a visit from outside the disc reaches a planet", async (t) => {
  const page = await openPage(t, smallWindow);
  await page.keyboard.down("Shift");
  await page.keyboard.down("KeyE");
  await until(async () => (await camera(page)).position[1] > 230);
  await page.keyboard.up("KeyE");
  await page.keyboard.up("Shift");
  await visitPlanet(page);
  assert.ok(Math.abs((await camera(page)).position[1]) < 13);
});

/** Opens the page with its camera at a place, and waits for the whole of the least bubble round it. */
async function startAt(page, server, place) {
  await page.goto(server.url.href);
  await page.evaluate(async (place) => {
    (await import("/main.js")).pilot.position = place;
  }, place);
  const hasArrived = async (place) => {
    const { center, bubble, levels } = (await import("/main.js")).sky.mirror;
    const isNear = (at, axis) => Math.abs(at + 0.5 - place[axis] / bubble.cubeSize) < 1;
    return center?.every(isNear) && levels.size === 257;
  };
  await until(() => page.evaluate(hasArrived, place), 120);
}

/** Flies the tour at many times its speed, and returns the place of the planet that it ends at. */
async function finishVisit(page) {
  const flyOn = async () => {
    const { pilot, sky } = await import("/main.js");
    const { distance } = await import("/vec.js");
    for (let step = 0; step < 20; step++) pilot.fly(0.1);
    const isBeside = ({ isPlanet, at }) => isPlanet && distance(at, pilot.position) < 0.08;
    return !pilot.touring && [...sky.systems.values()].find(isBeside)?.at;
  };
  let planet;
  await until(async () => (planet = await page.evaluate(flyOn)), 120);
  return planet;
}

/** Places within a reach of the middle along each axis, the same on every run. */
function seededPlaces(seed, count, reach) {
  const modulus = 2 ** 31 - 1;
  let state = seed;
  const random = () => {
    state = (state * 48271) % modulus;
    return state / modulus;
  };
  return Array.from({ length: count }, () => reach.map((most) => Math.round(most * (2 * random() - 1))));
}

for (const [where, places] of [
  ["within the galaxy", seededPlaces(20_011, 6, [150, 30, 150])],
  ["far outside the galaxy", seededPlaces(30_011, 2, [1200, 1200, 1200])],
  ["the edge of space", [[2000, 0, 0]]],
]) {
  test(`at the least radius a visit reaches a planet from ${where}`, async (t) => {
    const { server, page } = await setUp(t, smallWindow, "--max-radius=4");
    for (const place of places) {
      await startAt(page, server, place);
      await page.click("#visit");
      await assert.doesNotReject(finishVisit(page), `from ${place}`);
    }
  });
}

// At its true speed the camera comes to rest within the margin, so the centre stays diagonal to the star's cube.
test("at the least radius a visit reaches a star across an edge of the centre cube", async (t) => {
  const { server, page } = await setUp(t, smallWindow, "--max-radius=4");
  await startAt(page, server, [-29.7, 17, 78.3]);
  await visitPlanet(page);
  assert.ok(Number(await page.textContent("#planets")) >= 2);
});

test("each visit is to another planet", async (t) => {
  const { server, page } = await setUp(t, smallWindow, "--max-radius=4");
  await startAt(page, server, [0, 0, 0]);
  const visits = 4;
  const planets = new Set();
  for (let visit = 0; visit < visits; visit++) {
    await page.click("#visit");
    planets.add(String(await finishVisit(page)));
  }
  assert.equal(planets.size, visits);
});

test("with the server down a visit says why it waits, no cap is shown, and both recover", async (t) => {
  const { server, page } = await setUp(t, smallWindow, "--max-radius=4");
  await page.goto(server.url.href);
  await says(page, "#granted", "capped at 4");
  await server.stop();
  await page.fill("#radius", "6");
  await page.click("#visit");
  await says(page, "#notice", "The visit is waiting for the server (reconnecting).");
  assert.equal(await page.textContent("#granted"), "unknown");
  if (process.env.PICTURES) await page.screenshot({ path: `${process.env.PICTURES}/starmap-server-down.png` });

  const restarted = await startServer(`--port=${server.url.port}`);
  t.after(() => restarted.stop());
  await finishVisit(page);
  await says(page, "#notice", "");
  await says(page, "#granted", "6 cubes");
});

test("the page shows a cap only when the radius asked is above the server's", async (t) => {
  const page = await openPage(t, smallWindow);
  await says(page, "#granted", "capped at 8");
  await page.fill("#radius", "5");
  await says(page, "#granted", "5 cubes");

  // The label is read in the same task as the slider moves, so the server cannot have answered.
  const labelOnAsking = (radius) =>
    page.locator("#radius").evaluate((slider, radius) => {
      slider.value = radius;
      slider.dispatchEvent(new Event("input"));
      return slider.ownerDocument.getElementById("granted").textContent;
    }, radius);
  assert.doesNotMatch(await labelOnAsking(8), /capped/);
  await says(page, "#granted", "8 cubes");
  await page.fill("#radius", "9");
  await says(page, "#granted", "capped at 8");
});

test("the slider drags after Select All", async (t) => {
  const { server, page } = await setUp(t, smallWindow, "--max-radius=4");
  await page.goto(server.url.href);
  await says(page, "#granted", "capped at 4");
  await page.keyboard.press("ControlOrMeta+a");
  assert.equal(await page.evaluate("getSelection().toString()"), "");
  const { x, y, width, height } = await page.locator("#radius").boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width, y + height / 2, { steps: 5 });
  await page.mouse.up();
  assert.equal(await page.inputValue("#radius"), "32");
});

test("the page carries on after its view has had no room", async (t) => {
  const { server, page } = await setUp(t, smallWindow, "--max-radius=4");
  const faults = [];
  page.on("pageerror", (fault) => faults.push(fault));
  await page.goto(server.url.href);
  const paintedWidth = () => page.evaluate(async () => (await import("/main.js")).painter.width);
  const panelWidth = 240;
  await until(async () => (await paintedWidth()) > 0);
  await page.setViewportSize({ width: panelWidth, height: 200 });
  await until(async () => (await paintedWidth()) === 0);
  await page.setViewportSize(smallWindow.viewport);
  await until(async () => (await paintedWidth()) === smallWindow.viewport.width - panelWidth);
  assert.deepEqual(faults, []);
});

test("a chord does not move the camera", async (t) => {
  const page = await openPage(t, smallWindow);
  const { position } = await camera(page);
  for (const modifier of ["Control", "Meta", "Alt"]) await page.keyboard.press(`${modifier}+a`, { delay: 300 });
  assert.deepEqual((await camera(page)).position, position);
});

test("the page asks for one restart a gap, and says when the server is silent or full", async (t) => {
  const { server, page } = await setUp(t, smallWindow, "--max-radius=4");
  // Real messages from two epochs, which the test then plays to the page in its own order.
  const recorder = await join(server, [0, 0, 0]);
  const tape = [];
  recorder.socket.on("message", (message) => tape.push(message));
  const record = async () => {
    const epoch = (message) => message.readUInt32LE(6);
    const old = tape.map(epoch);
    const fresh = () => tape.filter((message) => !old.includes(epoch(message)));
    recorder.say({ restart: true });
    for (let x = 0; fresh().length < 4; x += 10) {
      recorder.say({ move: [x, 0, 0] });
      await sleep(100);
    }
    return fresh();
  };
  await until(() => tape.length > 0);
  const first = await record();
  const second = await record();

  let socket;
  let full = false;
  const commands = [];
  await page.routeWebSocket(/stream/, (route) => {
    socket = route;
    route.onMessage((text) => commands.push(JSON.parse(text)));
    if (full) route.close({ code: 1013 });
  });
  await page.goto(server.url.href);
  const count = (name) => commands.filter((command) => name in command).length;
  const restartsAfter = async (...messages) => {
    for (const message of messages) socket.send(message);
    // The camera is still, so these moves are the page keeping its connection alive.
    const moves = count("move");
    await until(() => count("move") >= moves + 2, 6);
    return count("restart");
  };
  await until(() => count("move") > 0);

  assert.equal(await restartsAfter(first[0], first[0]), 0);
  assert.equal(await restartsAfter(first[2], first[1], first[3]), 1);
  assert.equal(await restartsAfter(second[0], first[3]), 1);
  assert.equal(await restartsAfter(second[2]), 2);

  await says(page, "#status", "server silent");
  socket.send(second[1]);
  await says(page, "#status", "connected");
  full = true;
  await socket.close();
  await says(page, "#status", "server full");
});
