// Reads JSON that a person typed. Browsers word its faults differently, and often give no place.

import { mistake } from "./api.js";

const SCALAR = /-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?|true|false|null/y;
const STRING = /"([^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"/uy;
const MOST_NESTING = 64;

/**
 * The offset of the first character that JSON does not allow there.
 * @param {string} text
 */
function firstFault(text) {
  let at = 0;
  /** @param {RegExp} token */
  const take = (token) => {
    while (/\s/.test(text.charAt(at))) at++;
    token.lastIndex = at;
    const found = token.test(text);
    if (found) at = token.lastIndex;
    return found;
  };
  /** @type {(item: () => boolean, close: RegExp) => boolean} */
  const list = (item, close) => {
    if (take(close)) return true;
    while (item()) if (!take(/,/y)) return take(close);
    return false;
  };
  /** @type {(depth: number) => boolean} */
  const value = (depth) => {
    if (depth > MOST_NESTING) return false;
    if (take(/\[/y)) return list(() => value(depth + 1), /]/y);
    if (take(/{/y)) return list(() => take(STRING) && take(/:/y) && value(depth + 1), /}/y);
    return take(STRING) || take(SCALAR);
  };
  if (value(0)) take(/$/y);
  return at;
}

/**
 * @param {string} text
 * @param {string} field The one to blame.
 * @returns {any}
 */
export function parseJson(text, field) {
  try {
    return JSON.parse(text.trim());
  } catch {
    const at = firstFault(text);
    if (at >= text.length) throw mistake(field, "this JSON ends too soon; is a bracket missing?");
    const lines = text.slice(0, at).split("\n");
    const place = `line ${lines.length}, column ${lines[lines.length - 1].length + 1}`;
    throw mistake(field, `JSON cannot have “${text[at]}” at ${place}`);
  }
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, any>}
 */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
