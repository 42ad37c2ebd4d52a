import { steerByKeys, steerByPointers } from "./controls.js";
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
export const painter = new Painter(canvas, sky, pilot);

steerByKeys(pilot);
steerByPointers(pilot, canvas);
element("visit").addEventListener("click", () => pilot.visitPlanet());
element("home").addEventListener("click", () => pilot.goHome());

// The same sizes as in style.css. There the figures would take room from the view.
const smallScreen = matchMedia("(max-width: 800px), (max-height: 540px)");
const foldFigures = () => element("figures").toggleAttribute("open", !smallScreen.matches);
smallScreen.addEventListener("change", foldFigures);
foldFigures();

/** @param {number} bytes */
const readable = (bytes) => (bytes < 1e6 ? `${(bytes / 1e3).toFixed(0)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

function showFigures() {
  for (const [id, count] of Object.entries(sky.counts())) element(id).textContent = count.toLocaleString("en");
  element("received").textContent = readable(sky.bytesReceived);
  element("resent").textContent = readable(sky.bytesToResend);
  element("share").style.width = `${Math.min(100, (100 * sky.bytesReceived) / (sky.bytesToResend || 1))}%`;
}

function showRadius() {
  const asked = slider.valueAsNumber;
  element("asked").textContent = `${asked} cubes`;
  if (!sky.mirror.bubble) return;
  const [inner, outer] = sky.mirror.bubble.radii;
  element("granted").textContent = outer < asked ? `capped at ${outer}` : `${outer} cubes`;
  element("granted").classList.toggle("down", outer < asked);
  element("radii").textContent = `Stars within ${outer}, colour within ${inner}`;
}

function showPanel() {
  const { status } = link;
  element("status").textContent = status;
  element("status").className = status === "connected" ? "up" : "down";
  showFigures();
  showRadius();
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
slider.addEventListener("input", showRadius);
setInterval(showPanel, 200);
