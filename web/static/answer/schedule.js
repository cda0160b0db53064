// What issues in each cycle.

import { html } from "../dom.js";
import { table } from "../widgets.js";

/** @import { Routing, Schedule } from "../types.js" */

const MOST_PLACES = 8;

/** @param {string[]} places */
function listed(places) {
  return places.slice(0, MOST_PLACES).join(", ") + (places.length > MOST_PLACES ? ", …" : "");
}

/** @param {{text: string, step?: string}} instruction */
function line({ text, step }) {
  return html(
    "div",
    {},
    html("code", {}, text),
    step && html("span", { class: "hint" }, ` (${step})`),
  );
}

/**
 * Where each source register arrives, in the caller's order. A schedule has them by first use.
 * @param {string[]} places
 * @param {Routing["source_map"]} map
 */
function arrivals(places, map) {
  const isSplit = map.some(({ register }) => register > 0);
  return map
    .map((at, index) => ({ ...at, place: places[index] }))
    .sort((a, b) => a.source - b.source || a.register - b.register)
    .map(
      ({ source, register, place }) => `src${source}${isSplit ? `[${register}]` : ""} in ${place}`,
    );
}

/**
 * @param {Schedule} schedule
 * @param {Routing["source_map"]} sourceMap
 */
export function scheduleTable({ sources, results, bundles }, sourceMap) {
  // The slots that carry out steps come first, where a narrow table still shows them.
  const issued = bundles.flatMap((one) => one.instructions);
  const ordered = [...issued.filter(({ step }) => step), ...issued];
  const slots = [...new Set(ordered.map(({ slot }) => slot))];
  const rows = bundles.map(({ bytes, instructions }, index) => {
    const cells = slots.map((slot) => instructions.filter((one) => one.slot === slot).map(line));
    const idle =
      instructions.length === 0 && html("span", { class: "hint" }, bytes ? "nop" : "wait");
    return [index + 1, idle || cells[0], ...cells.slice(1), bytes];
  });
  const registers = `In: ${listed(arrivals(sources, sourceMap))}. Out: ${listed(results)}.`;
  return [
    html("p", { class: "hint" }, registers),
    html("div", { class: "schedule" }, table("Bundles", ["Cycle", ...slots, "Bytes"], rows)),
  ];
}
