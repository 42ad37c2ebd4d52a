// The connection to the server, which comes back by itself.

import { Mirror } from "./mirror.js";

/** @typedef {import("./mirror.js").Vec} Vec */

export class Link {
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {{move?: string, radius?: number, restart?: boolean}} What this connection has been told. */
  #told = {};
  #retryMilliseconds = 250;
  #radiusSentAt = 0;

  /** @param {import("./sky.js").Sky} sky */
  constructor(sky) {
    this.sky = sky;
    this.#connect();
  }

  get connected() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  /**
   * Sends what has changed. Call it once a tick.
   * @param {Vec} position
   * @param {number} radius
   */
  tell(position, radius) {
    if (!this.connected) return;
    // A dragged slider would pass the server's limit on these.
    if (radius !== this.#told.radius && (!this.#told.radius || performance.now() - this.#radiusSentAt > 250)) {
      this.#send({ radius: (this.#told.radius = radius) });
      this.#radiusSentAt = performance.now();
    }
    if (String(position) !== this.#told.move) this.#send({ move: position });
    this.#told.move = String(position);
  }

  /** @param {object} command */
  #send(command) {
    this.#socket?.send(JSON.stringify(command));
  }

  #connect() {
    const socket = (this.#socket = new WebSocket(`ws://${location.host}/stream`));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.#told = {};
      this.sky.mirror = new Mirror();
    };
    socket.onmessage = ({ data }) => this.#receive(new Uint8Array(data));
    socket.onclose = () => {
      setTimeout(() => this.#connect(), this.#retryMilliseconds);
      this.#retryMilliseconds = Math.min(2 * this.#retryMilliseconds, 4000);
    };
  }

  /** @param {Uint8Array} message */
  #receive(message) {
    try {
      this.sky.apply(message);
      this.#told.restart = false;
      this.#retryMilliseconds = 250;
    } catch (fault) {
      console.warn(fault);
      if (!this.#told.restart) this.#send({ restart: (this.#told.restart = true) });
    }
  }
}
