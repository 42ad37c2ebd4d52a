import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { noLevel } from "../web/bubble.js";
import { Mirror } from "../web/mirror.js";
import { bubble, center, cubes, flags, message, patch, tags } from "./messages.js";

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

// Cubes by their numbers in the box of a bubble of radius 1.
const [corner, beside, middle, pastTheBox] = [0, 12, 13, 27];
const origin = center(0, 0, 0);
const freshFlags = flags.freshStart | flags.hasBubble | flags.hasCenter;
const next = (flagBits, ...parts) => message({ flagBits, epoch: 0, sequence: 1 }, parts);
const fresh = (flagBits, ...parts) => message({ flagBits, epoch: 1, sequence: 0 }, parts);
const withRecords = (...records) => next(flags.hasCenter, origin, records);
const withBubble = (settings) => next(flags.hasBubble, bubble(settings));
const setLevel = (level, ...steps) => [tags.setLevel, level, cubes(...steps)];
const remove = (cube) => [tags.remove, cubes(cube)];
const enter = (body) => [tags.enter, body, 0];
const leave = (body) => [tags.leave, body];
const ownRecord = [tags.record, 0];

/** It holds the middle cube, and is in body 1. */
function startedMirror() {
  const mirror = new Mirror({ maxMessageBytes: 200, maxBodies: 2, maxRecords: 2 });
  mirror.apply(
    message({ flagBits: freshFlags, epoch: 0, sequence: 0 }, bubble(), origin, setLevel(0, middle), enter(1)),
  );
  return mirror;
}

for (const [what, refused, cause] of [
  ["an unknown flag", next(8), /unknown flag/],
  ["a fresh start with no bubble", fresh(flags.freshStart), /no bubble/],
  ["too many bytes", withRecords(Array(100).fill(leave(5))), /too long/],
  ["no levels", withBubble({ radii: [] }), /number of levels/],
  ["nine levels", withBubble({ radii: Array(9).fill(1) }), /number of levels/],
  ["descending radii", withBubble({ radii: [2, 1] }), /bad radii/],
  ["too great a radius", withBubble({ radii: [129] }), /bad radii/],
  ["an unknown shape", withBubble({ shape: 4 }), /bad shape/],
  ["an unknown axis", withBubble({ up: 3 }), /bad up axis/],
  ["too great a half height", withBubble({ halfHeight: 129 }), /bad half height/],
  ["a cube size of 0", withBubble({ cubeSize: 0 }), /bad cube size/],
  ["an infinite cube size", withBubble({ cubeSize: Infinity }), /bad cube size/],
  ["a negative margin", withBubble({ margin: -1 }), /bad margin/],
  ["an infinite margin", withBubble({ margin: Infinity }), /bad margin/],
  ["empty bounds", withBubble({ low: 10 }), /bad bounds/],
  ["a centre at the top of the range", next(flags.hasCenter, center(2 ** 31 - 1, 0, 0)), /32-bit/],
  ["a centre at the bottom of the range", next(flags.hasCenter, center(0, 0, -(2 ** 31))), /32-bit/],
  ["an unknown record", withRecords(3), /unknown record/],
  ["data at a level that the bubble lacks", withRecords(setLevel(2, middle)), /bubble lacks/],
  ["a downgrade to a level that the bubble lacks", withRecords(tags.lower, 2, cubes(middle)), /bubble lacks/],
  ["a cube finer than the bubble allows", withRecords(setLevel(0, beside)), /does not reach/],
  ["a cube outside the bubble", withRecords(setLevel(1, corner)), /does not reach/],
  ["a cube outside the bounds", fresh(freshFlags, bubble({ low: 1 }), origin, setLevel(0, middle)), /does not reach/],
  ["a cube outside the box", withRecords(setLevel(0, pastTheBox + middle)), /outside its box/],
  ["a cube but no centre", next(0, setLevel(0, middle)), /outside its box/],
  ["a removal in a fresh start", fresh(freshFlags, bubble(), origin, remove(middle)), /outside its box/],
  ["too many cubes", withRecords(setLevel(0, middle, ...Array(4 * pastTheBox).fill(0))), /too many cubes/],
  ["a removal after data", withRecords(setLevel(1, beside), remove(middle)), /out of order/],
  ["a downgrade after a patch", withRecords(patch(middle), tags.lower, 1, cubes(middle)), /out of order/],
  ["the removal of all after data", withRecords(setLevel(1), tags.removeAll), /out of order/],
  ["the removal of all after a removal", withRecords(remove(middle), tags.removeAll), /out of order/],
  ["the removal of all twice", fresh(freshFlags, bubble(), origin, tags.removeAll, tags.removeAll), /out of order/],
  ["a patch to a cube that is not held", withRecords(patch(beside)), /not held/],
  ["a patch to a cube that it removes", withRecords(remove(middle), patch(middle)), /not held/],
  ["a patch to a cube from before a fresh start", fresh(freshFlags, bubble(), origin, patch(middle)), /not held/],
  ["a patch outside the box", withRecords(patch(pastTheBox + middle)), /outside its box/],
  ["too many records", withRecords(ownRecord, patch(middle), ownRecord), /too many records/],
  ["too many bodies", withRecords(enter(2), enter(3)), /too many bodies/],
  ["too many changes of body", withRecords(leave(1), enter(1), leave(1), enter(1), leave(1)), /too many bodies/],
]) {
  test(`a message with ${what} is refused, and changes nothing`, () => {
    const mirror = startedMirror();
    const state = () => structuredClone([mirror.levels, mirror.bodies, mirror.bubble, mirror.center]);
    const before = state();
    assert.throws(() => mirror.apply(refused), cause);
    assert.deepEqual(state(), before);
    assert.equal(mirror.apply(withRecords(patch(middle))).cubes.length, 1);
  });
}

test("a message may patch a cube that it adds, remove one that is not held, and reach the limits", () => {
  const mirror = startedMirror();
  const bodies = [enter(2), leave(1), leave(2), enter(3)];
  const received = mirror.apply(withRecords(remove(corner), setLevel(1, beside), patch(beside), ownRecord, bodies));
  assert.deepEqual(
    received.cubes.map(({ from, to }) => [from, to]),
    [
      [noLevel, 1],
      [1, 1],
    ],
  );
  assert.deepEqual(mirror.bodies, new Set([3n]));
});
