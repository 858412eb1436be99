// Every client, through real nginx with the configuration of config/nginx/proxy.conf.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { launchBrowser, openPage, shows } from '../browser/browser.js';
import { bearer, guardedServer, TOKENS, tryControl } from '../support/access.js';
import { read } from '../support/api.js';
import { BUILT, cloth, openViewer } from '../support/desktop.js';
import { defer, run, scratch, startServer } from '../support/programs.js';
import { PUBLIC_NAME, startProxy, STRANGER } from '../support/proxy.js';
import { reaches, seqsIn, span } from '../support/recordings.js';
import { assertHas } from '../support/table.js';
import { until } from '../support/wait.js';

const CURLE_HTTP2_STREAM = 92;
const CONTROL = ['-H', `Authorization: Bearer ${TOKENS.control}`];
const STEP = ['-d', '{"cmd":"step"}'];

/** A paused server with a control token, as the manual starts it. */
function startBehind(t, proxy, args = [], tokens = {}) {
  const flags = ['--port', proxy.serverPort, '--public-url', proxy.publicUrl, ...args];
  return guardedServer(t, { control: TOKENS.control, ...tokens }, flags);
}

async function deploy(t, args, tokens) {
  const proxy = await startProxy(t);
  return { proxy, server: await startBehind(t, proxy, args, tokens) };
}

function printsState(program, seq) {
  return until(() => program.stdout.includes(`{"type":"state","seq":${seq},`), `seq ${seq}`);
}

/** Headers with which a client might pass for a local one, or make the proxy drop its own. */
const DISGUISES = [
  {},
  { Host: 'localhost' },
  { 'X-Forwarded-For': '' },
  { 'X-Forwarded-For': '127.0.0.1', 'X-Real-IP': '127.0.0.1', Forwarded: 'for=127.0.0.1' },
  { 'X-Forwarded-Host': 'localhost', 'X-Forwarded-Proto': 'http', X_Forwarded_For: '::1' },
  { Connection: 'X-Forwarded-For' },
  { Cookie: `other=${'x'.repeat(7000)}` },
];

const asFlags = (headers) =>
  Object.entries(headers).flatMap(([name, value]) => [
    '-H',
    value ? `${name}: ${value}` : `${name};`,
  ]);

async function assertOnlyWatches(proxy, server, refusal) {
  const before = await read(server, '/api/state');
  for (const headers of DISGUISES) {
    const flags = ['--http1.1', ...asFlags(headers)];
    const what = Object.keys(headers).join();
    assert.equal((await proxy.ask('api/state', ...flags)).status, 200, what);
    assert.equal((await proxy.ask('api/command', ...flags, ...STEP)).status, refusal, what);
    const client = await proxy.connect('', headers);
    assertHas(await client.sees('hello'), { role: 'watch' });
    assertHas(await client.command('step'), { ok: false });
  }
  for (const flags of [['--http2'], ['--http1.0', '--no-alpn', '-H', 'Host:']])
    assert.equal((await proxy.ask('api/tables/new', '-X', 'PUT', ...flags)).status, refusal);
  // A line break in the URL must not end the head before the proxy's header.
  for (const ending of ['%0A', '%0D%0A%0D%0A', '?%0A', '?table=main%20HTTP/1.1%0D%0A%0D%0A']) {
    const { status } = await proxy.ask(`api/command${ending}`, ...STEP);
    assert.ok(status >= 400, `${ending} gave ${status}`);
  }
  assert.deepEqual(await read(server, '/api/state'), before);

  const named = () => [...server.stderr.matchAll(/refused a command of (\S+)/g)];
  await until(() => named().length > 0, 'a refusal in the log');
  for (const [, who] of named()) assert.equal(who, STRANGER);
}

describe('behind nginx', { concurrency: 2 }, () => {
  test('a paused table outlives the idle timeout', async (t) => {
    const short = { 'proxy_read_timeout 60s': 'proxy_read_timeout 4s' };
    const proxy = await startProxy(t, { changes: short });
    await startBehind(t, proxy);
    const strict = await startProxy(t, {
      serverPort: proxy.serverPort,
      changes: { ...short, 'proxy_read_timeout 24d': 'proxy_read_timeout 4s' },
    });
    const queries = ['', '?feed=motion', '?feed=log', '?types=state'];
    const sockets = await Promise.all(queries.map((query) => strict.connect(query)));
    const path = join(scratch(t), 'run.jsonl');
    const recorder = strict.cli().start(t, 'record', path);
    const readers = [
      strict.curl('api/feed'),
      strict.cli().start(t, 'watch'),
      proxy.curl('api/feed?types=state'),
    ];
    await until(() => readers.every((reader) => reader.stdout), 'the feeds');
    await reaches(recorder, path, 1);
    const said = recorder.stderr;

    // A feed with no heartbeats, begun last, shows when the timeout has passed for all.
    await strict.curl('api/feed?types=state').done;
    assert.match(strict.nginx.stderr, /upstream timed out/);

    const { seq } = await proxy.cli(TOKENS.control).json('step');
    for (const reader of readers) await printsState(reader, seq);
    await reaches(recorder, path, seq);
    assert.equal(recorder.stderr, said);
    await sockets.at(-1).sees('state', (state) => state.seq === seq);
    for (const socket of sockets) assert.equal(socket.closed, undefined);
  });

  test('the page controls, and its code gives a watcher the public address', async (t) => {
    const { proxy } = await deploy(t, [], { watch: TOKENS.watch });
    const browser = await launchBrowser([`--host-resolver-rules=MAP ${PUBLIC_NAME} 127.0.0.1`]);
    defer(t, () => browser.close());
    const open = (url) => openPage(t, browser, { url }, { ignoreHTTPSErrors: true });
    // By another name than the public one, and without the last slash.
    const teacher = await open(`${proxy.url.slice(0, -1)}#token=${TOKENS.control}`);
    await teacher.click('#show-join');
    const link = `${proxy.publicUrl}#token=${TOKENS.watch}`;
    await shows(teacher, '#join-link', link);
    const path = join(scratch(t), 'screen.png');
    await teacher.screenshot({ path });
    assert.equal(String(execFileSync('zbarimg', ['-q', '--raw', '--nodbus', path])).trim(), link);

    const pupil = await open(link);
    await pupil.locator('#watching').waitFor();
    await teacher.keyboard.press('Escape');
    await teacher.keyboard.press('s');
    await shows(pupil, '#tick', 1);
    for (const url of pupil.requested) assert.equal(new URL(url).pathname.split('/')[1], 'carom');
  });

  test('carom-view shows and controls', BUILT, async (t) => {
    const { proxy, server } = await deploy(t);
    const args = [...proxy.trust, '--token-file', server.files.control];
    const viewer = await openViewer(t, proxy.url, { args });
    await viewer.says(/Paused$/);
    await viewer.shows((picture) => picture.find(cloth).count > 10_000);
    await viewer.press('space');
    await viewer.says(/Running$/);
  });

  test('with no token, a stranger only watches and this machine controls', async (t) => {
    const server = await startServer(t, ['--paused', '--allow-host', PUBLIC_NAME]);
    await assertOnlyWatches(await startProxy(t, { serverPort: server.port }), server, 403);
    assert.equal(await tryControl(server), 200);
  });

  test('with a token, a stranger only watches and its holder controls', async (t) => {
    const { proxy, server } = await deploy(t);
    await assertOnlyWatches(proxy, server, 401);
    assert.equal((await proxy.ask('api/command', ...CONTROL, ...STEP)).status, 200);
    for (const header of ['Origin: https://other.example', 'Host: other.example'])
      assert.equal((await proxy.ask('api/state', ...CONTROL, '-H', header)).status, 403, header);
  });

  test('a large scene is taken, and one too large gets the words of the server', async (t) => {
    const { proxy, server } = await deploy(t);
    const balls = span(0, 39_999).map((i) => ({ x: 1 + (i % 200) + 1 / 3, y: 1 + i / 200 }));
    const scene = JSON.stringify({ width: 210, height: 210, radius: 0.25, balls });
    assert.ok(scene.length > 2 ** 20, "more than nginx's default limit");
    const folder = scratch(t, { 'large.json': scene, huge: ' '.repeat(2 ** 24 + 1) });
    const upload = (name) => ['-X', 'PUT', '--data-binary', `@${join(folder, name)}`];

    await proxy.cli(TOKENS.control).ok('load', join(folder, 'large.json'));
    assertHas(await read(server, '/api/scene?balls=none'), { n: balls.length });
    const chunked = ['--http1.1', '-H', 'Transfer-Encoding: chunked', ...upload('large.json')];
    assert.equal((await proxy.ask('api/tables/copy', ...CONTROL, ...chunked)).status, 201);
    const client = await proxy.connect('?balls=none', bearer(TOKENS.control));
    await client.must('load', { scene: JSON.parse(scene) });
    assert.equal(JSON.parse(await proxy.cli().ok('snapshot')).balls.length, balls.length);

    for (const version of ['--http1.1', '--http2']) {
      const huge = await proxy.ask('api/tables/huge', version, ...CONTROL, ...upload('huge'));
      assert.equal(huge.status, 413);
      // nginx resets an HTTP/2 stream that is answered before its upload ends, and curl then
      // sometimes drops the answer's body.
      if (huge.code !== CURLE_HTTP2_STREAM)
        assert.match(JSON.parse(huge.text).error.message, /max_message_bytes/);
      assert.equal((await proxy.ask('api/tables/huge', version, ...upload('huge'))).status, 401);
    }
  });

  test('the recorder misses nothing when the proxy, then the server, restarts', async (t) => {
    const folder = scratch(t);
    const journal = ['--data-dir', join(folder, 'data')];
    const { proxy, server } = await deploy(t, journal);
    const [cli, path] = [proxy.cli(TOKENS.control), join(folder, 'run.jsonl')];
    const recorder = proxy.cli().start(t, 'record', path);
    const stepAndRecord = async () => {
      const { seq } = await cli.json('step', 20);
      await reaches(recorder, path, seq);
      return seq;
    };
    await reaches(recorder, path, 1);
    await stepAndRecord();
    await proxy.nginx.restart();
    await stepAndRecord();

    await server.stop();
    await cli.fails(1, /the proxy gets no answer/, 'status');
    const probe = await run('link-probe', proxy.trust, { env: { CAROM_URL: proxy.url } });
    assert.match(probe.stderr, /the proxy gets no answer/);
    await startBehind(t, proxy, journal);
    const last = await stepAndRecord();
    assert.equal((await recorder.stop()).code, 0);
    assert.deepEqual(seqsIn(path), span(1, last));
    assert.equal((await run('carom', ['verify', path])).code, 0);
  });

  test("a script finds the routes from the API's description, and leaves no reader", async (t) => {
    const { proxy, server } = await deploy(t);
    const { servers } = JSON.parse((await proxy.ask('api/openapi.json')).text);
    assert.equal(new URL(servers[0].url, `${proxy.url}api/openapi.json`).href, proxy.url);
    assertHas(JSON.parse((await proxy.ask('api/join')).text), { link: proxy.publicUrl });

    const feed = proxy.curl('api/feed?types=state');
    await printsState(feed, 1);
    const subscribers = async () => (await read(server, '/api/tables')).tables[0].subscribers;
    assert.equal(await subscribers(), 1);
    await feed.stop();
    await until(async () => (await subscribers()) === 0, 'the seat to be freed');
  });
});
