// The examples in the README and the manual.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './programs.js';

export const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

export function readPage(page) {
  return readFileSync(join(ROOT, page), 'utf8');
}

/** The texts of a page's fenced blocks in one language. */
export function codeBlocks(page, language) {
  const blocks = [...readPage(page).matchAll(/^```(\w*)\n(.*?)^```/gms)];
  return blocks.filter((block) => block[1] === language).map((block) => block[2]);
}

/** The JSON objects of a page: in blocks, in code spans, and quoted in shell commands. */
export function jsonExamples(page) {
  const fenced = codeBlocks(page, 'json').flatMap((block) => block.split(/^(?=\{)/m));
  // An outline, as {"x", "y"} or one with an ellipsis, is not an example.
  const inline = [...readPage(page).matchAll(/([`'])(\{"\w+": ?.*?\})\1/g)].map((span) => span[2]);
  return [...fenced, ...inline.filter((text) => !/…|\.\.\.|\$/.test(text))].map((text) => {
    try {
      return JSON.parse(text);
    } catch (cause) {
      throw new Error(`${page} has broken JSON: ${text}`, { cause });
    }
  });
}
