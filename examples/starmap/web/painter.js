// Draws the sky on a 2D canvas.

import { distance, vec } from "./vec.js";

/** @typedef {import("./vec.js").Vec} Vec */
/** @typedef {import("./sky.js").Orb} Orb */
/** @typedef {CanvasRenderingContext2D} Context */

const heatColours = ["255 110 70", "255 160 90", "255 214 140", "255 246 224", "200 218 255", "130 168 255"];

/** @param {HTMLCanvasElement} canvas */
const contextOf = (canvas) => /** @type {Context} */ (canvas.getContext("2d"));

/** @param {[number, string][]} stops From the middle out. */
function glow(stops) {
  const canvas = Object.assign(document.createElement("canvas"), { width: 128, height: 128 });
  const context = contextOf(canvas);
  const gradient = context.createRadialGradient(64, 64, 0, 64, 64, 64);
  for (const [offset, colour] of stops) gradient.addColorStop(offset, colour);
  context.fillStyle = gradient;
  context.fillRect(0, 0, 128, 128);
  return canvas;
}

const starGlows = heatColours.map((rgb) =>
  glow([
    [0.05, "white"],
    [0.13, `rgb(${rgb})`],
    [0.24, `rgb(${rgb} / 0.3)`],
    [0.55, `rgb(${rgb} / 0.06)`],
    [1, `rgb(${rgb} / 0)`],
  ]),
);
const haze = glow([
  [0, "rgb(120 130 255 / 0.5)"],
  [0.4, "rgb(120 100 230 / 0.2)"],
  [1, "rgb(90 70 200 / 0)"],
]);

/** @param {number} heat */
const glowOf = (heat) => starGlows[Math.floor((heat / 256) * starGlows.length)];

export class Painter {
  /** The haze is drawn small and then enlarged, which is much quicker. */
  #hazeLayer = contextOf(document.createElement("canvas"));

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./sky.js").Sky} sky
   * @param {import("./pilot.js").Pilot} pilot
   */
  constructor(canvas, sky, pilot) {
    this.context = contextOf(canvas);
    this.sky = sky;
    this.pilot = pilot;
    this.axes = pilot.axes;
    this.width = this.height = this.focalLength = 0;
  }

  paint() {
    const { context, sky } = this;
    const { canvas } = context;
    [this.width, this.height, this.axes] = [canvas.clientWidth, canvas.clientHeight, this.pilot.axes];
    // Drawing a canvas that has no pixels throws, and the haze is one.
    if (this.width === 0 || this.height === 0) return;
    // In pixels. A narrow view zooms out, so that a planet's moons still fit across it.
    this.focalLength = Math.min(0.8 * this.height, 0.55 * this.width);
    Object.assign(canvas, { width: this.width * devicePixelRatio, height: this.height * devicePixelRatio });
    context.scale(devicePixelRatio, devicePixelRatio);
    context.fillStyle = "#04050c";
    context.fillRect(0, 0, this.width, this.height);
    this.#paintStars();

    const systems = [...sky.systems.values()];
    for (const system of systems) system.children.forEach((child) => this.#paintOrbit(system, child));
    const orbs = systems.flatMap((system) => [
      ...(system.isPlanet ? [] : [{ orb: system, sun: undefined }]),
      ...system.children.map((orb) => ({ orb, sun: system.isPlanet ? system.sun : system.at })),
    ]);
    orbs.sort((a, b) => distance(b.orb.at, this.pilot.position) - distance(a.orb.at, this.pilot.position));
    for (const { orb, sun } of orbs) this.#paintOrb(orb, sun);
  }

  /**
   * Pixels, and how many of them a light year covers there; nothing if it is behind the camera.
   * @param {Vec} at
   */
  project(at) {
    const { position } = this.pilot;
    const { right, up, forward } = this.axes;
    const [x, y, z] = [at[0] - position[0], at[1] - position[1], at[2] - position[2]];
    const depth = x * forward[0] + y * forward[1] + z * forward[2];
    if (depth < 1e-4) return undefined;
    const scale = this.focalLength / depth;
    return {
      x: this.width / 2 + scale * (x * right[0] + y * right[1] + z * right[2]),
      y: this.height / 2 - scale * (x * up[0] + y * up[1] + z * up[2]),
      scale,
    };
  }

  #paintStars() {
    const { context } = this;
    const small = this.#hazeLayer;
    Object.assign(small.canvas, { width: Math.ceil(this.width / 6), height: Math.ceil(this.height / 6) });
    context.globalCompositeOperation = small.globalCompositeOperation = "lighter";
    context.fillStyle = "#c4ccf0";
    for (const stars of this.sky.cubes.values()) {
      for (const [index, { at, heat }] of stars.entries()) {
        const seen = this.project(at);
        if (!seen || Math.abs(seen.x / this.width - 0.5) > 0.7 || Math.abs(seen.y / this.height - 0.5) > 0.7) continue;
        if (index % 3 === 1 && seen.scale < 60) {
          const size = 3.5 * seen.scale;
          small.globalAlpha = 0.11 * (1 - seen.scale / 60) ** 3;
          small.drawImage(haze, seen.x / 6 - size / 2, seen.y / 6 - size / 2, size, size);
        }
        const size = heat === undefined ? Math.min(2.2, 0.9 + seen.scale / 12) : Math.min(70, 16 + 0.35 * seen.scale);
        context.globalAlpha = heat === undefined ? Math.min(0.9, 0.3 + seen.scale / 16) : 1;
        if (heat === undefined) context.fillRect(seen.x - size / 2, seen.y - size / 2, size, size);
        else context.drawImage(glowOf(heat), seen.x - size / 2, seen.y - size / 2, size, size);
      }
    }
    context.globalAlpha = 0.8;
    context.drawImage(small.canvas, 0, 0, this.width, this.height);
    context.globalAlpha = 1;
    context.globalCompositeOperation = "source-over";
  }

  /**
   * @param {Orb} parent
   * @param {Orb} child
   */
  #paintOrbit(parent, child) {
    const { context } = this;
    const radius = distance(parent.at, child.at);
    context.beginPath();
    for (let step = 0, drawing = false; step <= 240; step++) {
      const around = [Math.cos((step * Math.PI) / 120), 0, Math.sin((step * Math.PI) / 120)];
      const seen = this.project(vec((axis) => parent.at[axis] + radius * around[axis]));
      if (seen) context[drawing ? "lineTo" : "moveTo"](seen.x, seen.y);
      drawing = seen !== undefined;
    }
    context.strokeStyle = "rgb(140 170 255 / 0.25)";
    context.stroke();
  }

  /**
   * @param {Orb} orb
   * @param {Vec | undefined} sun What lights it; nothing for a star.
   */
  #paintOrb(orb, sun) {
    const { context } = this;
    const seen = this.project(orb.at);
    if (!seen) return;
    const { x, y } = seen;
    const radius = Math.max(1.8, orb.radius * seen.scale);
    if (!sun) return context.drawImage(glowOf(orb.tint), x - 8 * radius, y - 8 * radius, 16 * radius, 16 * radius);

    /** @param {Vec} axis */
    const towardSun = (axis) => axis.reduce((sum, a, i) => sum + a * (sun[i] - orb.at[i]), 0) / distance(sun, orb.at);
    const [litX, litY] = [x + 0.7 * radius * towardSun(this.axes.right), y - 0.7 * radius * towardSun(this.axes.up)];
    const hue = (orb.tint / 256) * 360;
    const shade = context.createRadialGradient(litX, litY, 0, litX, litY, 1.6 * radius);
    shade.addColorStop(0, `hsl(${hue} 60% 78%)`);
    shade.addColorStop(0.45, `hsl(${hue + 20} 50% 42%)`);
    shade.addColorStop(1, `hsl(${hue + 40} 50% 4%)`);
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    Object.assign(context, { fillStyle: shade, shadowColor: `hsl(${hue} 80% 65% / 0.6)`, shadowBlur: radius / 3 });
    context.fill();
    context.shadowBlur = 0;
  }
}
