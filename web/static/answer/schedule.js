// What issues in each cycle.

import { html } from "../dom.js";
import { table } from "../widgets.js";

/** @import { Schedule } from "../types.js" */

/** @param {Schedule} schedule */
export function scheduleTable({ sources, results, bundles }) {
  const slots = [...new Set(bundles.flatMap((one) => one.instructions.map(({ slot }) => slot)))];
  const rows = bundles.map(({ bytes, instructions }, index) => {
    const cells = slots.map((slot) => {
      const { text, step } = instructions.find((one) => one.slot === slot) ?? {};
      return [html("code", {}, text), " ", html("span", { class: "hint" }, step)];
    });
    return [index + 1, ...cells, bytes];
  });
  const registers = `Sources arrive in ${sources.join(", ")}; the result leaves in ${results.join(", ")}.`;
  return [
    html("p", { class: "hint" }, registers),
    html("div", { class: "schedule" }, table("Bundles", ["Bundle", ...slots, "Bytes"], rows)),
  ];
}
