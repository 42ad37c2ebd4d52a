// Chooses a planet, and the way to it. Lengths are in light years.

import { distance, nearest, vec } from "./vec.js";

/** @typedef {import("./vec.js").Vec} Vec */
/** @typedef {{to: Vec, facing: Vec, within: number}} Leg */
/** @typedef {Generator<Leg | undefined, void>} Route It yields nothing while it waits for the server. */

/** @type {Vec} */
const middle = [0, 0, 0];
/** The part of the galaxy that is worth a visit. It lies well inside the edge of space, which no client can pass. */
const disc = { radius: 500, halfHeight: 12 };
/** The core has hundreds of stars, and the least bubble reaches its middle from anywhere in it. */
const coreRadius = 25;
/** No planet or moon is farther from its star. */
const systemRadius = 1.25;
/** A coarse star is this close to its true place. */
const coarseError = 0.04;
/** Near enough to a star for the server to send its planets. */
const starOffset = [0.4, 0.5, 0.9];
/** From this far, the widest orbit that galaxy.cpp gives a moon (0.044) fits in the view. */
const planetOffset = 0.065;
/** How near to each stop the camera must come. */
const tolerances = { star: 0.15, planet: 0.002 };
/** Far fewer than the core has, so that one is always left. */
const starsRemembered = 16;

/** @param {Vec} at */
const isInDisc = ([x, y, z]) => Math.hypot(x, z) < disc.radius && Math.abs(y) < disc.halfHeight;

/** @param {Vec} at */
const isInCore = (at) => isInDisc(at) && distance(at, middle) < coreRadius;

/**
 * @template T
 * @param {() => T | undefined} find
 * @returns {Generator<undefined, T>}
 */
function* waitFor(find) {
  for (;;) {
    const found = find();
    if (found) return found;
    yield;
  }
}

/**
 * A place beside a planet, a little above it and toward its sun.
 * @param {Vec} planet
 * @param {Vec} sun
 */
function viewpointOf(planet, sun) {
  const out = vec((i) => (planet[i] - sun[i]) / distance(planet, sun));
  const aside = [-0.25 * out[0] + out[2], 0.4, -0.25 * out[2] - out[0]];
  return vec((i) => planet[i] + planetOffset * aside[i]);
}

export class Guide {
  /** @type {Vec[]} The last few stars, so that visits do not go to and fro between two neighbours. */
  #visited = [];

  /** @param {import("./sky.js").Sky} sky */
  constructor(sky) {
    this.sky = sky;
  }

  /**
   * Leads to a planet of a near star, other than the one that it starts at.
   * @param {Vec} start
   * @returns {Route}
   */
  *routeToPlanet(start) {
    let star = this.#nearestNewStar(start, isInDisc);
    if (!star) {
      yield { to: middle, facing: middle, within: coreRadius };
      star = yield* waitFor(() => this.#nearestNewStar(start, isInCore));
    }
    const { at } = star;
    yield { to: vec((i) => at[i] + starOffset[i]), facing: at, within: tolerances.star };

    const sun = yield* waitFor(() => this.#sunAt(at));
    this.#visited = [...this.#visited, at].slice(-starsRemembered);
    const planet = sun.children[1].at;
    yield { to: viewpointOf(planet, sun.at), facing: planet, within: tolerances.planet };
  }

  /**
   * @param {Vec} start
   * @param {(at: Vec) => boolean} isInRegion
   */
  #nearestNewStar(start, isInRegion) {
    const seen = [start, ...this.#visited];
    /** @param {Vec} at */
    const isNew = (at) => seen.every((place) => distance(place, at) > systemRadius);
    const stars = [...this.sky.cubes.values()].flat().filter(({ at }) => isInRegion(at) && isNew(at));
    return nearest(stars, start);
  }

  /**
   * The sky may hold other systems too: a neighbour's, or one that the camera has left.
   * @param {Vec} at
   */
  #sunAt(at) {
    return [...this.sky.systems.values()].find((system) => !system.isPlanet && distance(system.at, at) < coarseError);
  }
}
