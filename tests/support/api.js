// The HTTP API as a script uses it. Every answer is held to the OpenAPI description.
import assert from 'node:assert/strict';
import { get } from 'node:http';
import { createInterface } from 'node:readline';
import { request } from './http.js';
import { defer } from './programs.js';
import { assertValid, MESSAGE, readApiFile } from './schema.js';

export const OPENAPI = readApiFile('openapi.json');

/** A part of the description, or the component that it refers to. */
export function resolved(part) {
  const [, , kind, name] = part.$ref?.split('/') ?? [];
  return kind ? OPENAPI.components[kind][name] : part;
}

function describedResponse(method, url, status) {
  const path = url.split('?')[0];
  const route = OPENAPI.paths[path] ? path : path.replace(/^(\/api\/tables\/).*/, '$1{name}');
  const response = OPENAPI.paths[route][method.toLowerCase()].responses[status];
  assert.ok(response, `openapi.json has no ${status} for ${method} ${route}`);
  return resolved(response);
}

/** Gives {status, json} from a route that answers in JSON. A `body` that is a string goes as it is. */
export async function call(server, method, path, body, options = {}) {
  const sent = typeof body === 'object' ? JSON.stringify(body) : body;
  const { status, headers, text } = await request(server, path, { method, body: sent, ...options });
  const { content } = describedResponse(method, path, status);
  const { schema } = content[headers['content-type'].split(';')[0]];
  return { status, json: assertValid(schema.$ref, JSON.parse(text)) };
}

/** The body of a GET that must succeed. */
export async function read(server, path) {
  const { status, json } = await call(server, 'GET', path);
  assert.equal(status, 200, json.error?.message);
  return json;
}

/** Gives {status, json} for a command. */
export function post(server, command, options) {
  return call(server, 'POST', '/api/command', command, options);
}

/** The reply to a command that must succeed. */
export async function must(server, cmd, fields) {
  const { status, json } = await post(server, { cmd, ...fields });
  assert.equal(status, 200, json.error?.message);
  return json;
}

/** Follows /api/feed for the length of test `t`. Gives {headers, messages}, which keeps growing. */
export function follow(t, server, query = '', options = {}) {
  return new Promise((done, fail) => {
    const asking = get(
      `${server.url}api/feed${query}`,
      { agent: false, ...options },
      (response) => {
        const messages = [];
        createInterface(response)
          .on('line', (line) => messages.push(assertValid(MESSAGE, JSON.parse(line))))
          .on('error', () => {}); // The test's end cuts the stream.
        done({ headers: response.headers, messages });
      },
    ).on('error', fail);
    defer(t, () => asking.destroy());
  });
}
