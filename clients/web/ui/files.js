// Loads a dropped or chosen file, and saves the state that is shown. The server parses the file.
/** @import { ClientState } from '../feed/client-state.js' */
/** @import { Command, Reply, Scene } from '../feed/messages.js' */
import { download, element, setAttribute, setText } from './dom.js';
import { parseNumber } from './numbers.js';

/**
 * @typedef {object} FileActions
 * @property {(command: Command) => Promise<Reply>} send Sends a command, and shows no notice if it
 *   is refused.
 * @property {(text: string) => void} notify
 * @property {() => boolean} mayControl
 * @property {() => Scene | undefined} pastScene The scene that is shown while looking back.
 * @property {() => Promise<Blob>} snapshot
 */

/** A JSON file above this size is sent as a scene, which a server takes at a far greater size. */
const LARGE_FILE_BYTES = 2 ** 20;
/** A name of this many UTF-16 units fits in a scene's 127 bytes. */
const MAX_NAME_LENGTH = 42;

/** @param {unknown} error */
const errorMessage = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @param {ClientState} clientState
 * @param {FileActions} actions
 */
export function bindFiles(clientState, actions) {
  const { notify, mayControl } = actions;
  /** @param {FileList | null | undefined} files */
  const open = (files) => {
    if (!files?.length) return;
    if (clientState.hello?.replay) return notify('A replay cannot load a file.');
    if (!mayControl()) return notify('Loading a file takes the control token.');
    if (actions.pastScene()) return notify('Go back to live before you load a file.');
    if (files.length > 1) return notify('Drop one file at a time.');
    const [file] = Array.from(files);
    notify('');
    load(file, clientState, actions).catch((error) =>
      notify(`Cannot read ${file.name}: ${errorMessage(error)}`),
    );
  };
  const chooser = element('file', HTMLInputElement);
  element('open', HTMLElement).addEventListener('click', () => chooser.click());
  chooser.addEventListener('change', () => {
    open(chooser.files);
    chooser.value = ''; // This lets the same file be chosen again after it is corrected.
  });
  bindDrop(open, () => mayControl() && !clientState.hello?.replay && !actions.pastScene());
  element('save', HTMLElement).addEventListener('click', () =>
    save(clientState, actions).catch((error) => notify(`Not saved: ${errorMessage(error)}`)),
  );
}

/**
 * @param {(files: FileList | undefined) => void} open
 * @param {() => boolean} mayControl
 */
function bindDrop(open, mayControl) {
  for (const type of /** @type {const} */ (['dragover', 'dragleave', 'drop'])) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault(); // Otherwise the browser would leave the page to show the file.
      setAttribute(document.body, 'data-dropping', type === 'dragover' && mayControl());
      if (type === 'drop') open(event.dataTransfer.files);
    });
  }
}

/**
 * @param {File} file
 * @param {ClientState} clientState
 * @param {FileActions} actions
 */
async function load(file, clientState, { send, notify }) {
  const command = (await largeSceneCommand(file)) ?? (await fileCommand(file));
  const { error } = await send(command);
  if (error?.field === 'require_size') {
    askSize(file.name, clientState.scene, (set) => send({ ...command, set }));
  } else if (error) {
    notify(`Not loaded: ${error.message}`);
  }
}

/**
 * @param {File} file
 * @returns {Promise<Command | undefined>} Undefined unless the file is a large scene in UTF-8 JSON.
 */
async function largeSceneCommand(file) {
  if (file.size <= LARGE_FILE_BYTES) return undefined;
  try {
    const sceneText = new TextDecoder('utf-8', { fatal: true }).decode(await file.arrayBuffer());
    const { name, balls } = JSON.parse(sceneText);
    if (!balls) return undefined;
    const stem = file.name.replace(/(.)\.[^.]*$/, '$1');
    const set = name == null && stem.length <= MAX_NAME_LENGTH ? { name: stem } : {};
    return { cmd: 'load', set, sceneText };
  } catch {
    return undefined; // The server reads the other formats, and explains what is wrong.
  }
}

/**
 * Only the server can tell a file's format, so it is asked to refuse a file that has no table size.
 * @param {File} file
 * @returns {Promise<Command>}
 */
async function fileCommand(file) {
  const contents = { name: file.name, base64: await base64Of(file), require_size: true };
  return { cmd: 'load', file: contents };
}

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
function base64Of(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(',')[1] ?? '');
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/**
 * Asks for the table's size, and sends the file with it. The dialog stays open after a refusal,
 * because another size may be accepted.
 * @param {string} name
 * @param {{width: number, height: number} | undefined} current
 * @param {(size: Record<string, number>) => Promise<Reply>} send
 */
function askSize(name, current, send) {
  const dialog = element('size', HTMLDialogElement);
  const sides = /** @type {const} */ (['width', 'height']);
  for (const side of sides) element(side, HTMLInputElement).value = String(current?.[side] ?? '');
  element('radius', HTMLInputElement).value = '';
  setText('size-file', name);
  setText('size-problem', '');
  element('size-cancel', HTMLElement).onclick = () => dialog.close();
  element('size-form', HTMLElement).onsubmit = async (event) => {
    event.preventDefault();
    /** @type {Record<string, number>} */
    const size = {};
    for (const key of [...sides, 'radius']) {
      const { value, required } = element(key, HTMLInputElement);
      if (!required && !value.trim()) continue;
      const parsed = parseNumber(value);
      if ('problem' in parsed) return setText('size-problem', `The ${key}: ${parsed.problem}.`);
      size[key] = parsed.value;
    }
    const { error } = await send(size);
    if (error) setText('size-problem', `Not loaded: ${error.message}`);
    else dialog.close();
  };
  if (!dialog.open) dialog.showModal();
}

/**
 * @param {ClientState} clientState
 * @param {FileActions} actions
 */
async function save({ scene, state }, { snapshot, pastScene }) {
  if (!state) throw new Error('there is no connection to the server');
  const { name = '' } = pastScene() ?? scene ?? {};
  download(await snapshot(), name, 'snapshot.json');
}
