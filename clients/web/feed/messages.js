// The shapes of the server's messages. docs/protocol.md gives their meaning.

/**
 * @typedef {{type: 'hello', table: string, history?: string, replay?: boolean, serial?: number,
 *   role: 'control' | 'watch' | 'none', scenes: string[]}} Hello
 * @typedef {{id: number, radius: number, mass: number, color: string, striped?: boolean}} SceneBall
 * @typedef {{cushions: number[][], pockets: number[][]}} Outline
 * @typedef {{type: 'scene', run: number, name: string, description?: string, width: number,
 *   height: number, n: number, listed: number, seed: number, jitter?: number, tick_hz: number,
 *   restitution: number, wall_restitution: number, model?: string, outline?: Outline,
 *   pockets?: boolean, balls: SceneBall[]}} Scene
 * @typedef {{id: number, x: number, y: number, vx: number, vy: number, pocketed?: boolean,
 *   drop?: {t: number, x: number, y: number}}} StateBall Playback adds `drop`: when and where it
 *   saw the ball go over the pocket's edge.
 * @typedef {{seq: number, run: number, tick: number, t: number, dt: number,
 *   running: boolean, at: number, reason?: string, recorded_seq?: number,
 *   stats: {energy: number, collisions: number, wall_hits: number, wall_impulse: number}}} Status
 * @typedef {Status & {type: 'state', balls: StateBall[]}} State
 * @typedef {number[]} Change [id, s, x, y, vx, vy], and then ax and ay unless both are 0,
 *   and then 1 if the ball is in a pocket.
 * @typedef {Status & {type: 'motion', key?: boolean, t0: number, delay: number,
 *   watching: number}} MotionHeader
 * @typedef {MotionHeader & {changes: Change[]}} Motion
 * @typedef {State | Motion} Frame
 * @typedef {{type: 'pace', late: boolean, hz: number, tick_hz: number}} Pace
 * @typedef {{code: string, message: string, field?: string}} Refusal
 * @typedef {{type: 'reply', id?: number, ok: boolean, error?: Refusal, names?: string[],
 *   now?: number, running?: boolean, changes?: Change[]}} Reply
 * @typedef {Hello | Scene | Frame | Pace | Reply | {type: 'heartbeat', watching?: number}} Message
 * @typedef {{cmd: string, [key: string]: unknown}} Command
 */

export {};
