import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Mirror, noLevel } from "../web/mirror.js";

const readGolden = (name) =>
  readFileSync(new URL(`../../../tests/golden/${name}.hex`, import.meta.url), "utf8")
    .trim()
    .split(/\s+/)
    .map((line) => Buffer.from(line, "hex"));
const golden = readGolden("wire_v2");
const text = (payload) => Buffer.from(payload).toString();

test("the golden messages decode", () => {
  const mirror = new Mirror();
  const first = mirror.apply(golden[0]);
  assert.deepEqual([mirror.bubble.radii, mirror.bubble.extent, mirror.bubble.cubeSize], [[0, 1], [1, 1, 1], 10]);
  assert.deepEqual([first.freshStart, first.cubes.length, first.cubes[0].cube], [true, 7, [-1, 2, 300]]);
  assert.deepEqual(
    [text(first.cubes[0].payload), first.bodies[0].body, text(first.bodies[0].payload)],
    ["fine", 7n, "sun"],
  );

  const step = mirror.apply(golden[1]);
  assert.equal(step.cubes.filter(({ to }) => to === noLevel).length, 5);
  const coarse = ["-1,2,300", "1,2,300", "0,1,300", "0,3,300", "0,2,299", "0,2,301"];
  assert.deepEqual(mirror.levels, new Map([["0,2,300", 0], ...coarse.map((cube) => [cube, 1])]));
  assert.deepEqual(mirror.bodies, new Set([7n, 2n ** 40n]));

  const [edit] = mirror.apply(golden[2]).cubes;
  assert.deepEqual([edit.from, edit.to, text(edit.payload), mirror.bodies.size], [0, 0, "fine", 1]);
  mirror.apply(golden[3]);
  assert.deepEqual(mirror.levels, new Map([0, 1, 2, 3, 4, 5, 6].map((x) => [`${x},2,300`, 0])));
  mirror.apply(golden[4]);
  assert.deepEqual([mirror.levels.size, mirror.center], [0, undefined]);
  mirror.apply(golden[5]);
  assert.deepEqual([[...mirror.levels.keys()], mirror.bodies.size], [["9,2,300"], 0]);
});

test("damage and disorder are refused, and change nothing", () => {
  const mirror = new Mirror();
  assert.throws(() => mirror.apply(golden[1]), /never arrived/);
  mirror.apply(golden[0]);
  assert.throws(() => mirror.apply(golden[0]), /applied already/);
  assert.throws(() => mirror.apply(golden[2]), /never arrived/);
  for (let at = 0; at < golden[1].length; at++) {
    assert.throws(() => mirror.apply(golden[1].subarray(0, at)));
    assert.throws(() => mirror.apply(golden[1].map((byte, i) => (i === at ? byte ^ 4 : byte))));
  }
  assert.equal(mirror.apply(golden[1]).cubes.length, 12);
  mirror.apply(golden[5]);
  assert.throws(() => mirror.apply(golden[2]), /before the last fresh start/);
});

test("patches, records and the removal of all decode", () => {
  const mirror = new Mirror();
  const [first, step, elsewhere] = readGolden("wire_v2_sequel").map((message) => mirror.apply(message));
  assert.deepEqual([first.cubes.at(-1).isPatch, text(first.cubes.at(-1).payload)], [true, "dig"]);
  assert.equal(text(first.records[0]), "hello");
  assert.deepEqual([step.cubes.length, text(step.cubes[0].payload), step.bodies], [12, "less", []]);
  assert.equal(elsewhere.cubes.length, 14);
});
