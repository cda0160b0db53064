// Turns what was typed in the permutation box into requests, and back.

import { question } from "../address.js";
import { call, Problem } from "../api.js";

/** @import { Request } from "../types.js" */
/** @typedef {{label: string, request: Request}} Reading */

export const SHAPE_FORMS = [
  "reverse(x)",
  "rotate(x, n)",
  "transpose(x, rows, columns)",
  "interleave(x, y, …)",
  "deinterleave(x, factor, index)",
  "concat(x, y, …)",
  "slice(x, start, stride, count)",
  "permute(x, [dims], [axes])",
  "gather(x, [indices])",
  "broadcast(x, lane, count)",
  "zext(x, factor)",
];

const SHAPE_NAMES = SHAPE_FORMS.map((form) => form.split("(")[0]).join("|");
const SHAPE = new RegExp(`^((${SHAPE_NAMES})\\s*(\\(|$)|src\\d|\\w+\\s*\\(\\s*src\\d)`, "i");
const BRACKETED_MASK = /^\[\s*-?\d+(\s*,\s*-?\d+)*\s*\]$/;

/** @param {string} text */
export function isShape(text) {
  return SHAPE.test(text.trim());
}

/**
 * Shapes and lists of results are fields as they stand. Anything else needs the server's readers.
 * @param {string} text
 */
function ownFields(text) {
  const parts = text.split(";").flatMap((part) => part.trim() || []);
  if (!parts.every((part) => isShape(part) || BRACKETED_MASK.test(part))) return undefined;
  const layouts = parts.map((part) => (isShape(part) ? part : part.match(/-?\d+/g)?.map(Number)));
  if (text.includes(";") && (parts.length > 1 || isShape(text))) return { results: layouts };
  return isShape(text) ? { shape: text.trim() } : undefined;
}

/**
 * The permutations in a text. What the text does not say comes from `settings`.
 * @param {string} text
 * @param {Request} settings
 * @param {number} source_lanes For a shape, which cannot tell by itself.
 * @returns {Promise<Reading[]>}
 */
export async function readText(text, settings, source_lanes) {
  /** @param {string} detail */
  const mistake = (detail) => new Problem({ code: "invalid_request", field: "mask", detail });
  if (!text.trim()) throw mistake("Type a mask such as 3,2,1,0, or choose a preset.");
  const fields = ownFields(text);
  // Reading checks a request too and, unlike a look-up, counts nothing half-typed as a miss.
  const lanes = Array.isArray(settings.sources) ? {} : { source_lanes };
  const body = fields
    ? { text: JSON.stringify({ ...lanes, ...settings, ...fields }), language: "json" }
    : { text, defaults: settings };
  /** @type {{items: {line: number, name?: string, request?: Request, error?: any}[]}} */
  const { items } = await call("v1/read", body);
  if (items.length === 0) throw mistake("This text holds no permutation.");
  const readings = items.flatMap(({ line, name, request }) =>
    request ? { label: `line ${line}${name ? `: ${name}` : ""}`, request: question(request) } : [],
  );
  if (readings.length === 0) throw new Problem(items[0].error);
  return readings;
}

/** @param {Partial<Request>} request */
export function textOf({ mask, shape, results }) {
  if (!Array.isArray(results)) return shape ?? mask?.map(String).join(",") ?? "";
  return results.map((part) => `${Array.isArray(part) ? `[${part}]` : part};`).join("\n");
}
