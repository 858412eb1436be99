// The card that shows the selected ball's figures, and the fields that select, shoot and place a
// ball without a pointer.
/** @import { RenderedFrame } from '../draw/renderer.js' */
/** @import { ViewOptions } from '../draw/view-options.js' */
/** @import { StateBall } from '../feed/messages.js' */
/** @import { Picture } from '../feed/playback.js' */
/** @import { Actions } from './controls.js' */
import { formatShort } from '../plots/axis.js';
import { element, setAttribute, setHidden, setText } from './dom.js';
import { parseNumber } from './numbers.js';

/** The units of the figures. They are shown only on cloth, since other scenes have no units. */
const UNITS = new Map(
  Object.entries({ position: 'm', velocity: 'm/s', speed: 'm/s', mass: 'kg', radius: 'm' }),
);
const FORMS = { shoot: ['vx', 'vy'], place: ['x', 'y'] };
/** The card moves away when the selected ball comes this near to it, in CSS pixels. */
const CLEARANCE = 16;

export class BallCard {
  #options;
  #count = 0;
  #number = element('ball', HTMLInputElement);

  /**
   * @param {ViewOptions} options
   * @param {Actions} actions
   */
  constructor(options, actions) {
    this.#options = options;
    this.#number.addEventListener('input', () => {
      const typed = this.#number.value.trim();
      options.set({ selected: /^\d+$/.test(typed) ? Number(typed) : null });
      this.#showProblem();
    });
    element('ball-close', HTMLElement).addEventListener('click', () =>
      options.set({ selected: null }),
    );
    for (const [cmd, keys] of Object.entries(FORMS)) {
      element(`${cmd}-form`, HTMLElement).addEventListener('submit', (event) => {
        event.preventDefault();
        this.#submit(cmd, keys, actions);
      });
    }
  }

  /** @param {Picture} picture */
  show({ scene, balls }) {
    const { selected } = this.#options.values;
    if (document.activeElement !== this.#number) this.#number.value = String(selected ?? '');
    const ball = selected === null ? undefined : balls[selected];
    setHidden('ball-card', !ball);
    setHidden('ball-forms', !ball);
    setText('ball-range', scene.n ? `Click one, or type 0 to ${scene.n - 1}.` : 'There are none.');
    this.#count = scene.n;
    this.#showProblem();
    if (selected === null || !ball) return;
    const { mass, radius } = scene.balls[selected];
    const speed = Math.hypot(ball.vx, ball.vy);
    const figures = {
      position: [ball.x, ball.y],
      velocity: [ball.vx, ball.vy],
      speed: [speed],
      energy: [(mass * speed * speed) / 2],
      mass: [mass],
      radius: [radius],
    };
    const cloth = scene.model === 'cloth';
    setText('ball-name', cloth && selected === 0 ? 'Cue ball' : `Ball ${selected}`);
    setText('ball-state', ball.pocketed ? 'Pocketed' : speed > 0 ? 'Moving' : 'Still');
    for (const [name, values] of Object.entries(figures)) {
      const text = values.map((value) => formatShort(value, cloth ? 3 : 4)).join(', ');
      setText(`ball-${name}`, cloth && UNITS.has(name) ? `${text} ${UNITS.get(name)}` : text);
    }
  }

  /**
   * Moves the card to the top or the bottom of the table's area if it would hide the selected ball.
   * On cloth it also disappears while it would hide any moving ball, or the cue ball in the tray.
   * @param {RenderedFrame} frame
   */
  avoidBall({ ballBuffer, view, picture }) {
    const { selected } = this.#options.values;
    if (selected === null || selected >= ballBuffer.count) return;
    const card = element('ball-card', HTMLElement);
    const stage = element('stage', HTMLElement).getBoundingClientRect();
    const { left, right, top, bottom } = card.getBoundingClientRect();
    /** @param {number} id */
    const covers = (id) => {
      const circle = ballBuffer.at(id);
      const x = stage.left + circle.x / view.pixelRatio;
      const y = stage.top + circle.y / view.pixelRatio;
      const reach = circle.r / view.pixelRatio + CLEARANCE;
      return x > left - reach && x < right + reach && y > top - reach && y < bottom + reach;
    };
    if (covers(selected))
      setAttribute(
        card,
        'data-low',
        ballBuffer.at(selected).y / view.pixelRatio < stage.height / 2,
      );
    const { scene, state, balls } = picture;
    /** @param {StateBall} ball */
    const inPlay = ({ id, vx, vy, pocketed }) =>
      pocketed ? id === 0 : state.running && (vx !== 0 || vy !== 0);
    const inTheWay = scene.model === 'cloth' && balls.some((b) => inPlay(b) && covers(b.id));
    setAttribute(card, 'data-in-the-way', inTheWay);
  }

  /** Says so if the field names no ball. */
  #showProblem() {
    const typed = this.#number.value.trim();
    const known = typed === '' || (/^\d+$/.test(typed) && Number(typed) < this.#count);
    setText('ball-problem', known ? '' : `There is no ball “${typed}”.`);
    setAttribute(this.#number, 'aria-invalid', !known);
  }

  /**
   * @param {string} cmd
   * @param {string[]} keys
   * @param {Actions} actions
   */
  #submit(cmd, keys, { send, notify }) {
    /** @type {Record<string, number>} */
    const values = {};
    for (const key of keys) {
      const parsed = parseNumber(element(`ball-${key}`, HTMLInputElement).value);
      if ('problem' in parsed) return notify(`${key}: ${parsed.problem}.`);
      values[key] = parsed.value;
    }
    send({ cmd, ball: this.#options.values.selected, ...values });
  }
}
