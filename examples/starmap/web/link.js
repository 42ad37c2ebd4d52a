// The connection to the server, which comes back by itself.

/** @typedef {import("./vec.js").Vec} Vec */

/** The server sends a message at least once a second. */
const silenceMilliseconds = 3000;
/** The server drops a client that sends no command for ten seconds. */
const keepAliveMilliseconds = 1000;
/** A dragged slider would pass the server's limit on changes of radius. */
const radiusMilliseconds = 250;
const firstRetryMilliseconds = 250;
const longestRetryMilliseconds = 4000;
/** The close code "Try Again Later". */
const serverFull = 1013;

/**
 * Whether the mirror refused a message only because it is old, so that nothing was lost.
 * @param {unknown} fault
 */
const isStale = (fault) => /has been applied already|from before the last fresh start/.test(String(fault));

export class Link {
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {"connecting" | "connected" | "reconnecting" | "server full"} */
  #state = "connecting";
  /** @type {{move?: Vec, radius?: number}} What this connection has been told. */
  #told = {};
  #awaitingFreshStart = false;
  #retryMilliseconds = firstRetryMilliseconds;
  #radiusSentAt = 0;
  #moveSentAt = 0;
  #heardAt = 0;

  /** @param {import("./sky.js").Sky} sky */
  constructor(sky) {
    this.sky = sky;
    this.#connect();
  }

  /** In words for the user. */
  get status() {
    const listening = this.#socket?.readyState !== WebSocket.CLOSED;
    return listening && performance.now() - this.#heardAt > silenceMilliseconds ? "server silent" : this.#state;
  }

  /**
   * Sends what has changed. Call it once a tick.
   * @param {Vec} position
   * @param {number} radius
   */
  tell(position, radius) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    const maySendRadius = !this.#told.radius || performance.now() - this.#radiusSentAt > radiusMilliseconds;
    if (radius !== this.#told.radius && maySendRadius) this.#sendRadius(radius);
    if (String(position) !== String(this.#told.move)) this.#sendMove(position);
    this.#keepAlive();
  }

  #keepAlive() {
    const { move } = this.#told;
    if (move && performance.now() - this.#moveSentAt > keepAliveMilliseconds) this.#sendMove(move);
  }

  /** @param {Vec} move */
  #sendMove(move) {
    this.#send({ move });
    this.#told.move = [...move];
    this.#moveSentAt = performance.now();
  }

  /** @param {number} radius */
  #sendRadius(radius) {
    this.#send({ radius });
    this.#told.radius = radius;
    this.#radiusSentAt = performance.now();
  }

  /** @param {object} command */
  #send(command) {
    this.#socket?.send(JSON.stringify(command));
  }

  #connect() {
    const socket = new WebSocket(`ws://${location.host}/stream`);
    this.#socket = socket;
    this.#heardAt = performance.now();
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      this.#told = {};
      this.#awaitingFreshStart = false;
      this.sky.forgetServer();
    };
    socket.onmessage = ({ data }) => {
      // A full server opens the socket too, so only a message shows that we are in.
      this.#state = "connected";
      this.#heardAt = performance.now();
      this.#receive(new Uint8Array(data));
      // A hidden tab's timers may fire only once a minute, but its messages still arrive.
      this.#keepAlive();
    };
    socket.onclose = ({ code }) => {
      this.#state = code === serverFull ? "server full" : "reconnecting";
      setTimeout(() => this.#connect(), this.#retryMilliseconds);
      this.#retryMilliseconds = Math.min(2 * this.#retryMilliseconds, longestRetryMilliseconds);
    };
  }

  /** @param {Uint8Array} message */
  #receive(message) {
    try {
      const { freshStart } = this.sky.apply(message);
      if (freshStart) this.#awaitingFreshStart = false;
      this.#retryMilliseconds = firstRetryMilliseconds;
    } catch (fault) {
      if (isStale(fault) || this.#awaitingFreshStart) return;
      console.warn(fault);
      this.#awaitingFreshStart = true;
      this.#send({ restart: true });
    }
  }
}
