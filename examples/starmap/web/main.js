import { Link } from "./link.js";
import { Painter } from "./painter.js";
import { Pilot } from "./pilot.js";
import { Sky } from "./sky.js";

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const canvas = /** @type {HTMLCanvasElement} */ (element("view"));
const slider = /** @type {HTMLInputElement} */ (element("radius"));
export const sky = new Sky();
export const pilot = new Pilot(sky);
const link = new Link(sky);
const painter = new Painter(canvas, sky, pilot);

addEventListener("keydown", ({ code }) => pilot.keys.add(code));
addEventListener("keyup", ({ code }) => pilot.keys.delete(code));
addEventListener("blur", () => pilot.keys.clear());
canvas.addEventListener("pointerdown", ({ pointerId }) => canvas.setPointerCapture(pointerId));
canvas.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
  if (buttons) pilot.turn(movementX / 400, movementY / 400);
});
element("visit").addEventListener("click", () => pilot.visitPlanet());
element("home").addEventListener("click", () => pilot.goHome());

/** @param {number} bytes */
const readable = (bytes) => (bytes < 1e6 ? `${(bytes / 1e3).toFixed(0)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

function showFigures() {
  for (const [id, count] of Object.entries(sky.counts())) element(id).textContent = count.toLocaleString("en");
  element("received").textContent = readable(sky.bytesReceived);
  element("resent").textContent = readable(sky.bytesToResend);
  element("share").style.width = `${Math.min(100, (100 * sky.bytesReceived) / (sky.bytesToResend || 1))}%`;
  element("radii").textContent = sky.mirror.bubble?.radii.join(" and ") ?? "";
  element("status").textContent = link.connected ? "connected" : "reconnecting";
  element("status").className = link.connected ? "up" : "down";
}

let lastFrame = performance.now();

/** @param {number} now In milliseconds. */
function frame(now) {
  pilot.fly(Math.min(0.25, Math.max(0, now - lastFrame) / 1000));
  lastFrame = now;
  painter.paint();
  requestAnimationFrame(frame);
}

requestAnimationFrame(frame);
setInterval(() => link.tell(pilot.position, slider.valueAsNumber), 50);
setInterval(showFigures, 200);
