// A table's whole history, from its log feed, as the truth that clients are held to.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { cliFor } from '../cli.js';
import { connect } from '../client.js';
import { assertUnbroken } from '../journal.js';
import { scratch } from '../programs.js';

export class History {
  /** By seq: {state, scene, command}, with the command that led to the state, if one did. */
  #moments = new Map();

  constructor(messages) {
    this.id = messages[0].history;
    const ofType = (wanted) => messages.filter(({ type }) => type === wanted);
    this.commands = ofType('command');
    this.drops = ofType('pocket');
    /** Why the table has paused itself, as when a step got stuck. */
    this.reasons = new Set(ofType('state').map(({ reason }) => reason));
    const commands = new Map(this.commands.map((line) => [line.seq, line]));
    let scene;
    for (const message of messages) {
      if (message.type === 'scene') scene = message;
      if (message.type !== 'state') continue;
      this.#moments.set(message.seq, { state: message, scene, command: commands.get(message.seq) });
    }
  }

  at(seq) {
    return this.#moments.get(seq) ?? assert.fail(`seq ${seq} is not in the journal`);
  }
}

/** The log feed has a low priority, so the deadline is for each advance and not for the whole. */
export async function catchUp(client, type, seq) {
  let reached = 0;
  while (reached < seq) reached = (await client.sees(type, (next) => next.seq > reached)).seq;
}

/** Reads a paused table's history, whose last state is `seq`, and has `carom verify` check it. */
export async function readHistory(t, server, seq) {
  const logger = await connect(t, server, '?feed=log&after=0');
  await catchUp(logger, 'state', seq);
  const lines = logger.messages.filter(({ type }) => !['hello', 'heartbeat'].includes(type));
  assertUnbroken(lines);
  const folder = scratch(t, { log: lines.map((line) => `${JSON.stringify(line)}\n`).join('') });
  await cliFor(server).ok('verify', join(folder, 'log'));
  return new History(lines);
}
