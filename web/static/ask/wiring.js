// Builds a mask by clicking: choose a result lane, then the source lane that it takes.

import { fill, html, moveWithArrows } from "../dom.js";
import { ANY, ZERO } from "../drawing/flow.js";
import { paint } from "../drawing/palette.js";
import { button } from "../widgets.js";

const MOST_LANES = 512;

/**
 * @param {string} name
 * @param {HTMLElement[]} lanes
 */
function group(name, lanes) {
  moveWithArrows(lanes);
  const row = html("div", { class: "lanes", role: "group", "aria-label": name }, lanes);
  return html("div", { class: "field" }, name, row);
}

/**
 * @param {number[]} mask Changed in place.
 * @param {number} sourceLanes In all the sources together.
 * @param {(mask: number[]) => void} onChange
 */
export function wiring(mask, sourceLanes, onChange) {
  if (Math.max(mask.length, sourceLanes) > MOST_LANES) {
    return html("p", { class: "hint" }, `Clicking works for up to ${MOST_LANES} lanes.`);
  }
  let current = 0;
  /**
   * @param {HTMLElement} key
   * @param {number} lane
   */
  const dress = (key, lane) => {
    key.className = `key ${lane === ANY ? "unknown" : lane === ZERO ? "zero" : "lane"}`;
    if (lane >= 0) paint(key, Math.min(lane / Math.max(sourceLanes - 1, 1), 1));
    return fill(key, lane === ZERO ? "Z" : lane !== ANY && lane);
  };
  /** @param {number} lane */
  const name = (lane) => (lane === ANY ? "Any value" : lane === ZERO ? "Zero" : `Lane ${lane}`);
  /** @param {number} index */
  const select = (index) => {
    current = index % mask.length;
    results.forEach((key, at) => {
      dress(key, mask[at]).ariaPressed = `${at === current}`;
      key.ariaLabel = `Wire lane ${at}, now: ${name(mask[at])}`;
    });
  };
  /** @param {number} lane */
  const take = (lane) => {
    mask[current] = lane;
    select(current + 1);
    onChange(mask);
  };
  const results = mask.map((_, index) => button("", () => select(index)));
  const sources = [...Array(sourceLanes).keys(), ZERO, ANY].map((lane) =>
    dress(
      button("", () => take(lane), { "aria-label": name(lane), title: name(lane) }),
      lane,
    ),
  );
  select(0);
  const parts = [group("Choose a result lane", results), group("Then what it takes", sources)];
  return html("div", { class: "stack" }, parts);
}
