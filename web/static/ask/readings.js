// The permutations that a pasted text holds, to choose from, and those that could not be read.

import { html } from "../dom.js";
import { inWords } from "../labels.js";
import { button, count } from "../widgets.js";

/** @import { Reading } from "./read.js" */

const MOST_LISTED = 200;

/**
 * @param {Reading} reading
 * @param {(label: string) => void} choose
 */
export function readingList({ items, chosen, notUnderstood }, choose) {
  const passedOver =
    notUnderstood > 0 &&
    html(
      "p",
      { class: "hint" },
      `Not understood: ${count(notUnderstood, "other operation")} on lanes.`,
    );
  if (items.length < 2) return [passedOver];
  const listed = items.slice(0, MOST_LISTED);
  const choices = listed.map(
    (item) =>
      item.request &&
      button(item.label, () => choose(item.label), { "aria-pressed": `${item === chosen}` }),
  );
  const faults = listed.map(
    ({ label, problem }) =>
      problem && html("li", {}, `${label} cannot be used: ${inWords(problem)}`),
  );
  const some = items.length > listed.length ? `, of which these are the first ${MOST_LISTED}` : "";
  const note = `This text holds ${count(items.length, "permutation")}${some}:`;
  return [
    html("div", { class: "row" }, html("span", { class: "hint" }, note), choices),
    faults.some(Boolean) && html("ul", { class: "mistake" }, faults),
    passedOver,
  ];
}
