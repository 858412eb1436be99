// Turns states that arrive unevenly into even motion, by playing them a little late.
/** @import { Scene, State, StateBall } from './messages.js' */
import { blend } from './blend.js';

/** How long, and for how many states, the timing of an arrival is remembered. */
const MEMORY_MS = 2000;
const MEMORY_STATES = 120;
/** The most delay that is added for the sake of stragglers. */
const JITTER_MS = 100;
/** The playhead runs this much fast or slow to reach its place, unless it is far behind. */
const SLEW = 0.1;
const JUMP_MS = 250;

/**
 * @typedef {object} Picture One instant to draw. Its `balls` last until the next sample.
 * @property {Scene} scene
 * @property {State} state The last state at or before the instant.
 * @property {StateBall[]} balls
 */

/** Every `now` is the caller's own steady clock in milliseconds; it need not match the server's. */
export class Playback {
  /** @type {Scene | undefined} The scene of the states to come. */
  #announced;
  /** @type {Scene | undefined} The scene of the states in hand. */
  #scene;
  /** @type {State[]} From the one at or before the playhead. */
  #states = [];
  /** @type {{now: number, lag: number}[]} */
  #arrivals = [];
  /** The instant on show, on the server's clock, and our own time when it was set. */
  #playhead = 0;
  #movedAt = 0;
  /** Our clock minus the playhead, when the playhead is where it should be. */
  #lag = 0;
  /** @type {StateBall[]} */
  #blended = [];
  #interrupted = true;

  /** Whether a later sample may differ from the last without another state arriving. */
  get moving() {
    return this.#states.length > 1;
  }

  /** The next state does not follow from the last, as after a new connection. */
  interrupt() {
    this.#interrupted = true;
  }

  /** @param {Scene} scene Takes effect with the next state. */
  setScene(scene) {
    this.#announced = scene;
  }

  /**
   * @param {State} state
   * @param {number} now
   */
  push(state, now) {
    if (state.run !== this.#announced?.run) return;
    this.#scene = this.#announced;
    const last = this.#states[this.#states.length - 1];
    if (this.#interrupted || !follows(last, state)) {
      this.#interrupted = false;
      this.#states = [state];
      this.#arrivals = [];
      this.#playhead = state.at;
      return;
    }
    if (this.#arrivals.length === 0) this.#movedAt = now;
    this.#learnLag(now, now - last.at);
    // A command's state can be stamped later than the tick that follows it.
    if (state.at <= last.at) this.#states.pop();
    this.#states.push(state);
    this.#advance(now); // A hidden tab takes no samples, and must not hoard states.
  }

  /**
   * @param {number} now
   * @returns {Picture | undefined}
   */
  sample(now) {
    const scene = this.#scene;
    if (!scene) return undefined;
    this.#advance(now);
    const [state, next] = this.#states;
    if (!next || this.#playhead <= state.at) return { scene, state, balls: state.balls };
    if (this.#blended.length !== state.balls.length)
      this.#blended = state.balls.map((ball) => ({ ...ball }));
    blend(scene, state, next, (this.#playhead - state.at) / (next.at - state.at), this.#blended);
    return { scene, state, balls: this.#blended };
  }

  /**
   * @param {number} now
   * @param {number} lag What would just have kept the playhead from running out of states.
   */
  #learnLag(now, lag) {
    this.#arrivals = this.#arrivals.filter((a) => now - a.now < MEMORY_MS).slice(-MEMORY_STATES);
    this.#arrivals.push({ now, lag });
    const lags = this.#arrivals.map((a) => a.lag).sort((a, b) => a - b);
    this.#lag = Math.min(lags[lags.length - 1], lags[(lags.length - 1) >> 1] + JITTER_MS);
  }

  /** @param {number} now */
  #advance(now) {
    const states = this.#states;
    const elapsed = Math.max(0, now - this.#movedAt);
    const behind = now - this.#lag - (this.#playhead + elapsed);
    const reach = elapsed * SLEW;
    const correction =
      Math.abs(behind) > JUMP_MS ? behind : Math.min(Math.max(behind, -reach), reach);
    this.#movedAt += elapsed;
    this.#playhead += Math.max(0, elapsed + correction);
    this.#playhead = Math.min(this.#playhead, states[states.length - 1].at);
    while (states.length > 1 && states[1].at <= this.#playhead) states.shift();
  }
}

/**
 * Whether to glide from one state to the other. A paused table shows its exact state at once, and
 * a server whose clock was set back starts afresh.
 * @param {State} last
 * @param {State} state
 */
function follows(last, state) {
  return last.run === state.run && last.running && state.running && state.at > last.at - JUMP_MS;
}
