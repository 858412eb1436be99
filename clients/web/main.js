// Connects the parts of the page.
/** @import { Command, Message } from './feed/messages.js' */
import { frameRequester } from './draw/frames.js';
import { Stage } from './draw/stage.js';
import { feedUrl, Link } from './feed/link.js';
import { Playback } from './feed/playback.js';
import { Session } from './feed/session.js';
import { Controls } from './ui/controls.js';
import { element } from './ui/dom.js';
import { createNotifier, showFigures, showStatus } from './ui/status.js';

const session = new Session();
const playback = new Playback();
const notify = createNotifier();
const redraw = frameRequester(draw);
const stage = new Stage(
  element('table', HTMLCanvasElement),
  element('balls', HTMLCanvasElement),
  redraw,
);
const controls = new Controls(session, { send, notify, showArrows });
const link = new Link(
  {
    open: () => new WebSocket(feedUrl(location.href)),
    now: () => performance.now(),
    after: (ms, action) => {
      const timer = setTimeout(action, ms);
      return () => clearTimeout(timer);
    },
    random: Math.random,
  },
  { message: receive, lost },
);

/** @param {Message} message */
function receive(message) {
  const now = performance.now();
  session.receive(message, now);
  if (message.type === 'hello') notify('');
  if (message.type === 'scene') playback.setScene(message);
  if (message.type === 'state') playback.push(message, now);
  controls.show(now);
  if (message.type !== 'heartbeat') redraw();
}

function lost() {
  session.lose();
  playback.interrupt();
  redraw();
}

/** @param {Command} command */
async function send(command) {
  notify('');
  const reply = await link.send(command);
  const { error } = reply;
  if (error) notify(error.code === 'offline' ? error.message : `Refused: ${error.message}`);
  return reply;
}

/** @param {boolean} shown */
function showArrows(shown) {
  stage.showArrows = shown;
  redraw();
}

/** @param {number} now */
function draw(now) {
  const picture = playback.sample(now);
  if (picture) {
    stage.draw(picture);
    showFigures(picture);
  }
  showStatus(session, now);
  controls.show(now);
  // No message marks the end of stepping.
  if (playback.moving || session.mode(now) === 'stepping') redraw();
}
