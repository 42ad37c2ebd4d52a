// The camera: steered by the user, or flown to a planet and home again.

import { Guide } from "./guide.js";
import { distance, nearest, vec } from "./vec.js";

/** @typedef {import("./vec.js").Vec} Vec */
/** @typedef {import("./sky.js").Sky} Sky */
/** @typedef {import("./guide.js").Leg} Leg */
/** @typedef {import("./guide.js").Route} Route */

/** @type {Vec} */
const home = [25, 23, 75];

export class Pilot {
  /** @type {Vec} */
  position = [...home];
  yaw = Math.atan2(-home[0], -home[2]);
  pitch = -0.4;
  /** @type {Set<string>} */
  keys = new Set();
  /** @type {Route | undefined} */
  #route;
  /** @type {Leg | undefined} */
  #leg;
  #guide;
  #visiting = false;

  /** @param {Sky} sky */
  constructor(sky) {
    this.sky = sky;
    this.#guide = new Guide(sky);
  }

  get touring() {
    return this.#route !== undefined;
  }

  /** Whether the tour is to a planet, which it cannot reach without the server. */
  get visiting() {
    return this.#visiting;
  }

  /** @returns {{right: Vec, up: Vec, forward: Vec}} */
  get axes() {
    const [sy, cy, sp, cp] = [Math.sin(this.yaw), Math.cos(this.yaw), Math.sin(this.pitch), Math.cos(this.pitch)];
    return { right: [-cy, 0, sy], up: [-sy * sp, cp, -cy * sp], forward: [sy * cp, sp, cy * cp] };
  }

  /**
   * @param {number} right In radians.
   * @param {number} down
   */
  turn(right, down) {
    this.yaw -= right;
    this.pitch = Math.max(-1.5, Math.min(1.5, this.pitch - down));
  }

  visitPlanet() {
    this.#follow(this.#guide.routeToPlanet(this.position));
    this.#visiting = true;
  }

  goHome() {
    this.#follow(
      (function* () {
        yield { to: home, facing: /** @type {Vec} */ ([0, -10, 0]), within: 0.3 };
      })(),
    );
  }

  /** @param {number} seconds */
  fly(seconds) {
    /** @type {(more: string, less: string) => number} */
    const axis = (more, less) => Number(this.keys.has(more)) - Number(this.keys.has(less));
    const [x, y, z] = [axis("KeyD", "KeyA"), axis("KeyE", "KeyQ"), axis("KeyW", "KeyS")];
    if (!x && !y && !z) return this.#tour(seconds);
    this.move([x, y, z], seconds * (this.keys.has("ShiftLeft") || this.keys.has("ShiftRight") ? 3 : 1));
  }

  /**
   * Flies by hand, which ends a tour.
   * @param {Vec} thrust Right, up and forward, where 1 is the usual speed.
   * @param {number} seconds
   */
  move([x, y, z], seconds) {
    this.#follow(undefined);
    const { right, up, forward } = this.axes;
    const step = seconds * this.#speed();
    const moved = vec((i) => this.position[i] + step * (x * right[i] + y * up[i] + z * forward[i]));
    this.position = vec((i) => Math.max(-2000, Math.min(2000, moved[i])));
  }

  /** Slower inside a solar system, and slower still near its bodies. */
  #speed() {
    const orbs = [...this.sky.systems.values()].flatMap((system) => [system, ...system.children]);
    const orb = nearest(orbs, this.position);
    return orb ? Math.max(0.01, 2 * distance(orb.at, this.position)) : 25;
  }

  /** @param {Route | undefined} route */
  #follow(route) {
    this.#route = route;
    this.#leg = undefined;
    this.#visiting = false;
  }

  /** @param {number} seconds */
  #tour(seconds) {
    if (this.#route && (!this.#leg || distance(this.position, this.#leg.to) < this.#leg.within)) {
      const next = this.#route.next();
      if (next.done) this.#follow(undefined);
      else this.#leg = next.value;
    }
    if (!this.#leg) return;
    const { to, facing } = this.#leg;
    const ease = 1 - Math.exp(-2 * seconds);
    this.position = vec((i) => this.position[i] + (to[i] - this.position[i]) * ease);
    const [x, y, z] = vec((i) => facing[i] - this.position[i]);
    const swing = Math.atan2(x, z) - this.yaw;
    const quickEase = 1 - Math.exp(-5 * seconds);
    this.yaw += Math.atan2(Math.sin(swing), Math.cos(swing)) * quickEase;
    this.pitch += (Math.atan2(y, Math.hypot(x, z)) - this.pitch) * quickEase;
  }
}
