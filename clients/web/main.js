// Connects the parts of the page.
/** @import { Command, Hello, Message } from './feed/messages.js' */
import { frameRequester } from './draw/frames.js';
import { ViewOptions } from './draw/options.js';
import { Stage } from './draw/stage.js';
import { Access } from './feed/access.js';
import {
  fetchEdgeTime,
  fetchHistory,
  fetchInvitation,
  fetchPastState,
  fetchSnapshot,
  probeTable,
} from './feed/api.js';
import { Link } from './feed/link.js';
import { Player } from './feed/player.js';
import { Session } from './feed/session.js';
import { TIMERS } from './feed/timers.js';
import { feedUrl, tokenIn } from './feed/urls.js';
import { bindGestures } from './touch/gestures.js';
import { BallCard } from './ui/ball.js';
import { Controls } from './ui/controls.js';
import { element, setAttribute } from './ui/dom.js';
import { bindFiles } from './ui/files.js';
import { Gate } from './ui/gate.js';
import { bindJoin, showAudience } from './ui/join.js';
import { Panel } from './ui/panel.js';
import { Physics } from './ui/physics.js';
import { Plots } from './ui/plots.js';
import { createNotifier, showFigures, showStatus } from './ui/status.js';
import { bindSwitches, showLegend } from './ui/switches.js';
import { followTables } from './ui/tables.js';
import { Timeline } from './ui/timeline.js';
import { bindTip } from './ui/tip.js';
import { tokenStore, watchFragment } from './ui/token.js';
import { joinWall } from './wall/wall.js';

const player = new Player(TIMERS, ask);
const session = new Session(() => player.serverNow());
const notify = createNotifier();
const redraw = frameRequester(draw);
const options = new ViewOptions();
options.subscribe(redraw);
const stage = new Stage(
  element('table', HTMLCanvasElement),
  element('balls', HTMLCanvasElement),
  options,
  redraw,
);
const controls = new Controls(session, { send, notify });
const physics = new Physics(session, { send, notify });
const ballCard = new BallCard(options, { send, notify });
const panel = new Panel(redraw);
const plots = new Plots();
const access = new Access({ store: tokenStore, send: ask, changed: followRole });
const gate = new Gate(access, { offer, redraw });
const timeline = new Timeline(session, {
  send,
  notify,
  redraw,
  history: () => fetchHistory(access.token),
  pastState: (seq) => fetchPastState(access.token, seq),
});
const refreshTables = followTables(ask);
/** Whether the last connection asked for the server itself. */
let direct = false;
/** @type {Link} */
const link = new Link(
  {
    open: openSocket,
    ...TIMERS,
    random: Math.random,
    probe: () => probeTable(access.token),
    edgeTime: fetchEdgeTime,
  },
  { message: receive, admit: (head) => player.admit(head), lost },
);
document.addEventListener('visibilitychange', () => {
  if (document.hidden) return;
  link.hurry();
  player.wake();
});
watchFragment(offer);
if (!joinWall(stage)) {
  const mayControl = () => access.role === 'control' && !session.hello?.replay;
  bindGestures(element('stage', HTMLElement), stage, options, { send, ask, mayControl, redraw });
}
bindSwitches(options);
bindTip(options);
bindJoin(() => fetchInvitation(access.token));
bindFiles(session, {
  send: ask,
  notify,
  mayControl: () => access.role === 'control',
  snapshot: () => fetchSnapshot(access.token),
});

/** The subprotocol has an edge pass the connection on to the server, which can be shown a token. */
function openSocket() {
  direct = Boolean(access.token || tokenIn(location.hash));
  return new WebSocket(feedUrl(location.href), direct ? ['carom'] : []);
}

/** @param {Message} message */
function receive(message) {
  const now = performance.now();
  session.receive(message, now);
  if (message.type === 'hello') {
    notify('');
    access.greet(message);
    timeline.greet();
  }
  player.receive(message);
  controls.show(now);
  showAudience(session.watching);
  if (message.type !== 'reply') redraw();
}

/** @param {'disconnected' | 'locked' | 'missing'} why */
function lost(why) {
  access.lose();
  stopShowing(why);
}

/** @param {'disconnected' | 'locked' | 'missing'} why */
function stopShowing(why) {
  session.lose(why);
  player.interrupt();
  redraw();
}

/** @param {Hello['role']} [role] The server's last word, if there is a connection. */
function followRole(role) {
  if (role === 'none') stopShowing('locked');
  else if (role) refreshTables();
  redraw();
}

/** @param {string} token */
async function offer(token) {
  await access.offer(token);
  if (access.token && !direct) link.leaveEdge();
  link.hurry();
}

/** @param {Command} command */
function ask(command) {
  return link.send(command);
}

/**
 * Asks, and shows a refusal.
 * @param {Command} command
 */
async function send(command) {
  notify('');
  const reply = await ask(command);
  const { error } = reply;
  if (error) notify(error.code === 'offline' ? error.message : `Refused: ${error.message}`);
  return reply;
}

/** @param {number} now */
function draw(now) {
  const picture = player.sample(now);
  session.drawn = picture?.state;
  if (picture) {
    setAttribute(document.body, 'data-model', picture.scene.model ?? 'disks');
    stage.draw(picture);
    showFigures(picture);
    showLegend(options, picture);
    ballCard.show(picture);
    if (stage.shown) ballCard.giveWay(stage.shown);
    plots.show(picture, now, panel.page === 'plots');
  }
  showStatus(session, now);
  gate.show(session.mode(now));
  controls.show(now);
  physics.show();
  timeline.show(access.role === 'control');
  // No message marks the end of stepping.
  if (player.moving || session.mode(now) === 'stepping') redraw();
}
