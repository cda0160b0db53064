// A request as a query string, so that links, reload and Back all work.

/** @import { Request } from "./types.js" */

/** How to search and what to print are the page's to choose: a link must not start a long search. */
const PAGE_CHOOSES = ["view", "effort", "cache", "on_miss", "deadline_ms", "emit"];

const TEXT_FIELDS = ["mask", "shape", "function_name"];

/** @param {string} text */
function parseValue(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** @param {string} text */
export function splitList(text) {
  return text.split(/[\s,[\]]+/).filter(Boolean);
}

/** @type {Record<string, number>} */
const LANE_WORDS = {
  u: -1,
  undef: -1,
  poison: -1,
  null: -1,
  any: -1,
  x: -1,
  _: -1,
  z: -2,
  zero: -2,
};

/**
 * A mask's entry as the API takes it. A word that means nothing is left for the server to refuse.
 * @param {string} word
 */
export function laneOf(word) {
  return Object.hasOwn(LANE_WORDS, word.toLowerCase())
    ? LANE_WORDS[word.toLowerCase()]
    : parseValue(word);
}

/**
 * The fields that say what is asked.
 * @param {Record<string, unknown>} fields
 */
export function question(fields) {
  const asked = Object.entries(fields).filter(([name]) => !PAGE_CHOOSES.includes(name));
  return /** @type {Request} */ (Object.fromEntries(asked));
}

/**
 * Nothing is checked here. A misspelt field reaches the server, which names it.
 * @param {URLSearchParams} query
 */
export function requestIn(query) {
  const fields = [...query].map(([name, text]) => {
    if (name === "without") return [name, splitList(text)];
    return [name, TEXT_FIELDS.includes(name) ? text : parseValue(text)];
  });
  return question(Object.fromEntries(fields));
}

/** @param {Record<string, unknown>} fields */
function addressOf(fields) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(fields)) {
    if (value == null || value === "") continue;
    const isList = Array.isArray(value) && ["mask", "without"].includes(name);
    if (isList) query.set(name, value.map(String).join(","));
    else query.set(name, typeof value === "object" ? JSON.stringify(value) : `${value}`);
  }
  return `?${query}`.replaceAll(/%2C|%3A|%28|%29/g, decodeURIComponent);
}

/** Servers and proxies refuse long addresses, so a long request goes after `#`, which is not sent. */
const LONGEST_QUERY = 6000;

/** @param {Record<string, unknown>} fields */
export function linkTo(fields) {
  const address = addressOf(fields);
  return address.length > LONGEST_QUERY ? `./#${address}` : address;
}

/** @param {URL | Location} address */
export function queryOf({ search, hash }) {
  return new URLSearchParams(search || hash.slice(1));
}
