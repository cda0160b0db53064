// A nest of loops, written out.

/** @import { Address, Nest } from "../types.js" */
import { count } from "../widgets.js";

const MOST_ADDRESSES = 8;

/** @param {Address} address */
function place({ register, steps }) {
  const terms = steps.map((step, k) =>
    step ? ` ${step < 0 ? "−" : "+"} ${Math.abs(step)}·i${k}` : "",
  );
  return `[${register}${terms.join("")}]`;
}

/** @param {string[]} lines */
function abridged(lines) {
  const hidden = lines.length - MOST_ADDRESSES;
  return hidden > 1 ? [...lines.slice(0, MOST_ADDRESSES), `… and ${hidden} more`] : lines;
}

/** @param {Nest} nest */
export function nestHeading({ counts }) {
  return counts.length ? `for ${counts.map((trips, k) => `i${k} < ${trips}`).join(", ")}` : "once";
}

/**
 * Addresses count registers.
 * @param {Nest} nest
 */
export function nestText(nest) {
  const { loads, stores, cost } = nest;
  const lines = [
    ...abridged(
      loads.map(
        (at, index) =>
          `src${index} = load ${at.source === undefined ? "out" : `source${at.source}`}${place(at)}`,
      ),
    ),
    `result = the body below, in ${count(cost.ops, "op")}`,
    ...abridged(stores.map((at, index) => `store out${place(at)} = register ${index} of result`)),
  ];
  return [`${nestHeading(nest)}:`, ...lines.map((line) => `  ${line}`)].join("\n");
}
