// The text in the permutation's box: what the page can tell from it without the server.

import { laneOf, splitList } from "../address.js";

/** @import { Request } from "../types.js" */
/** @import { Draft } from "./draft.js" */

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
const BRACKETED_MASK = /^\[[-\w\s,]+]$/;
/** A matrix or an array that is a whole source, with its sides. */
const ARRAY = /(?:transpose|permute)\s*\(\s*src\d+\s*,\s*(\[[\d\s,]+]|\d+\s*,\s*\d+)/i;
const AMOUNT = /,\s*(?!src\d|null\b|zero\b)([a-z]\w*)\s*(?=[,)])/gi;

/**
 * Shapes and lists of results are fields as they stand. Anything else needs the server's readers.
 * @param {string} text
 */
export function layoutOf(text) {
  const parts = text.split(";").flatMap((part) => part.trim() || []);
  if (!parts.every((part) => SHAPE.test(part) || BRACKETED_MASK.test(part))) return undefined;
  const results = parts.map((part) => (SHAPE.test(part) ? part : splitList(part).map(laneOf)));
  const isShape = typeof results[0] === "string";
  if (text.includes(";") && (parts.length > 1 || isShape)) return { results };
  return isShape ? { shape: text.trim() } : undefined;
}

/**
 * What a draft's text implies for the controls that are left blank.
 * @param {Draft} draft
 * @param {number} usualLanes
 * @returns {Pick<Request, "source_lanes" | "sources" | "parameters">}
 */
export function impliedBy({ text, wired, source_lanes: typed }, usualLanes) {
  if (!layoutOf(text)) {
    // A mask that was wired from some sources keeps them for as long as it keeps its length.
    const { lanes, ...sources } = JSON.parse(wired || "{}");
    return lanes === splitList(text).length ? sources : {};
  }
  const sides = typed ? undefined : ARRAY.exec(text)?.[1];
  const source_lanes = sides
    ? splitList(sides).reduce((all, side) => all * Number(side), 1)
    : usualLanes;
  const named = [...text.matchAll(/\bsrc(\d{1,4})\b/gi)].map(([, index]) => Number(index) + 1);
  const sources = named.reduce((most, count) => Math.max(most, count), 1);
  const ranges = [...text.matchAll(AMOUNT)].map(([, name]) => [
    name,
    { min: 0, max: source_lanes - 1 },
  ]);
  return {
    source_lanes,
    ...(sources > 1 && { sources }),
    ...(ranges.length > 0 && { parameters: Object.fromEntries(ranges) }),
  };
}

/** @param {unknown} layout */
function layoutText(layout) {
  return Array.isArray(layout) ? layout.map(String).join(",") : `${layout ?? ""}`;
}

/** @param {Partial<Request>} request */
export function textOf({ mask, shape, results }) {
  if (!Array.isArray(results)) return layoutText(mask ?? shape ?? results);
  return results
    .map((part) => (Array.isArray(part) ? `[${layoutText(part)}];` : `${part};`))
    .join("\n");
}
