// The shapes of the server's messages. docs/protocol.md gives their meaning.

/**
 * @typedef {{type: 'hello', table: string, history?: string, replay?: boolean,
 *   role: 'control' | 'watch' | 'none', scenes: string[]}} Hello
 * @typedef {{id: number, radius: number, mass: number, color: string}} SceneBall
 * @typedef {{type: 'scene', run: number, name: string, description?: string, width: number,
 *   height: number, n: number, listed: number, seed: number, tick_hz: number,
 *   balls: SceneBall[]}} Scene
 * @typedef {{id: number, x: number, y: number, vx: number, vy: number}} StateBall
 * @typedef {{type: 'state', seq: number, run: number, tick: number, t: number, dt: number,
 *   running: boolean, at: number, reason?: string, recorded_seq?: number,
 *   stats: {energy: number, collisions: number, wall_hits: number}, balls: StateBall[]}} State
 * @typedef {{type: 'pace', late: boolean, hz: number, tick_hz: number}} Pace
 * @typedef {{code: string, message: string, field?: string}} Refusal
 * @typedef {{type: 'reply', id?: number, ok: boolean, error?: Refusal, names?: string[]}} Reply
 * @typedef {Hello | Scene | State | Pace | Reply | {type: 'heartbeat'}} Message
 * @typedef {{cmd: string, [key: string]: unknown}} Command
 */

export {};
