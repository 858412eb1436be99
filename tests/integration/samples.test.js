// Journals and recordings from earlier releases, which every build must still read.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { must } from '../support/api.js';
import { contentsOf, readLog, stateOf } from '../support/journal.js';
import { jsonLines, ROOT, run, scratch, startServer } from '../support/programs.js';

/** For each folder, the hash of the last state of each run, by seq. */
const PINNED = {
  1: {
    23: '2a0282589c0af264',
    29: 'f9b32c9642894621',
    30: 'b65eba01e80ff821',
    36: '97dadd9880d26872',
    44: '244fb89de3971fe1',
  },
};

const brief = ({ seq, run, tick, t, hash }) => ({ seq, run, tick, t, hash });

for (const [name, pinned] of Object.entries(PINNED)) {
  const folder = join(ROOT, 'tests', 'samples', name);
  const file = join(folder, 'recording.jsonl');
  const recorded = jsonLines(readFileSync(file, 'utf8')).filter(({ type }) => type === 'state');

  test(`sample recording ${name} verifies, and has its pinned hashes`, async () => {
    const { code, stdout, stderr } = await run('carom', ['verify', file]);
    assert.equal(code, 0, stderr);
    assert.match(stdout, new RegExp(`^ok: ${recorded.length} states`));
    for (const [seq, hash] of Object.entries(pinned)) assert.equal(recorded[seq - 1].hash, hash);
  });

  test(`sample journal ${name} opens, gives the recorded states, and goes on`, async (t) => {
    const copy = scratch(t, contentsOf(folder));
    const server = await startServer(t, ['--data-dir', copy, '--retain-seconds', 1e11]);
    assert.deepEqual(brief(await stateOf(server)), brief(recorded.at(-1)));
    const logger = await readLog(t, server, 'after=0', recorded.length);
    assert.deepEqual(logger.all('state').map(brief), recorded.map(brief));
    assert.equal((await must(server, 'step')).seq, recorded.length + 1);
  });
}
