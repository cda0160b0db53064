// What issues in each cycle.

import { html } from "../dom.js";
import { table } from "../widgets.js";

/** @import { Schedule } from "../types.js" */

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

/** @param {Schedule} schedule */
export function scheduleTable({ sources, results, bundles }) {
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
  const registers = `Sources arrive in ${listed(sources)}; the result leaves in ${listed(results)}.`;
  return [
    html("p", { class: "hint" }, registers),
    html("div", { class: "schedule" }, table("Bundles", ["Cycle", ...slots, "Bytes"], rows)),
  ];
}
