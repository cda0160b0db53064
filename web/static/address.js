// A request as a query string, so that links, reload and Back all work.

/** @import { Request } from "./types.js" */

/** How to search and what to print are the page's to choose: a link must not start a long search. */
const PAGE_CHOOSES = ["view", "effort", "cache", "on_miss", "deadline_ms", "emit"];

const TEXT_FIELDS = ["shape", "function_name"];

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
    if (name === "mask") return [name, splitList(text).map(parseValue)];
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

export function currentQuery() {
  return new URLSearchParams(location.search || location.hash.slice(1));
}

/**
 * Adds an entry to the history, unless it is the current one.
 * @param {string} link
 */
export function remember(link) {
  if (new URL(link, location.href).href !== location.href) history.pushState(null, "", link);
}
