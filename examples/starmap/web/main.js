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
  const { radiusCap, mirror } = sky;
  const bubble = link.status === "connected" ? mirror.bubble : undefined;
  // The bubble lags behind the slider, so a smaller one does not show that there is a cap.
  const isCapped = bubble !== undefined && radiusCap !== undefined && asked > radiusCap;
  element("asked").textContent = `${asked} cubes`;
  element("granted").classList.toggle("down", isCapped);
  if (!bubble) {
    element("granted").textContent = "unknown";
    element("radii").textContent = "";
    return;
  }
  const [inner, outer] = bubble.radii;
  element("granted").textContent = isCapped ? `capped at ${radiusCap}` : `${outer} cubes`;
  element("radii").textContent = `Stars within ${outer}, colour within ${inner}`;
}

function showNotice() {
  const { status } = link;
  const isHeldUp = pilot.visiting && status !== "connected";
  const notice = isHeldUp ? `The visit is waiting for the server (${status}).` : "";
  // A screen reader may repeat a status each time that it is set.
  if (element("notice").textContent !== notice) element("notice").textContent = notice;
}

function showPanel() {
  const { status } = link;
  element("status").textContent = status;
  element("status").className = status === "connected" ? "up" : "down";
  showFigures();
  showRadius();
  showNotice();
}

let lastFrame = performance.now();

/** @param {number} now In milliseconds. */
function frame(now) {
  // First, so that a frame that throws is not the last.
  requestAnimationFrame(frame);
  pilot.fly(Math.min(0.25, Math.max(0, now - lastFrame) / 1000));
  lastFrame = now;
  painter.paint();
}

requestAnimationFrame(frame);
setInterval(() => link.tell(pilot.position, slider.valueAsNumber), 50);
slider.addEventListener("input", showRadius);
setInterval(showPanel, 200);
