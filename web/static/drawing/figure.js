// A program's drawing, fetched, with a control for each run-time parameter.

import { explain } from "../api.js";
import { fill, html } from "../dom.js";
import { failure, labelled } from "../widgets.js";
import { Drawing } from "./drawing.js";

/** @import { Candidate, Routing } from "../types.js" */

/**
 * @typedef {object} Options
 * @property {{result: number, lane: number}} [wrong] A result lane to mark.
 * @property {Record<string, number>} [values] The parameters' first values.
 * @property {(routing: Routing) => void} [onRouting]
 */

/**
 * Gives nothing for a program that is too large to draw.
 * @param {Candidate} candidate
 * @param {Options} options
 */
export async function figure(candidate, { wrong, values, onRouting } = {}) {
  const ranges = Object.entries(candidate.request.parameters ?? {});
  // A parameter's least value is often 0, which moves nothing.
  const first = ranges.map(([name, { min, max }]) => [name, Math.min(min + 1, max)]);
  const chosen = { ...Object.fromEntries(first), ...values };
  const routing = await explain(candidate, chosen);
  if (!routing) return undefined;
  onRouting?.(routing);

  const canvas = html("div", {}, new Drawing(routing, wrong).element);
  const firstCase = JSON.stringify(chosen);
  const isFirstCase = () => JSON.stringify(chosen) === firstCase;
  let edition = 0;
  const redraw = async () => {
    const mine = ++edition;
    const drawn = await explain(candidate, chosen).then(
      (next) => next && new Drawing(next, isFirstCase() ? wrong : wrong && {}).element,
      (error) => failure(error, redraw),
    );
    if (mine === edition) fill(canvas, drawn);
  };
  const controls = ranges.map(([name, { min, max }]) => {
    const shown = html("output", {}, chosen[name]);
    const slider = html("input", { type: "range", min, max, id: `parameter-${name}` });
    slider.value = `${chosen[name]}`;
    slider.addEventListener("input", () => {
      chosen[name] = slider.valueAsNumber;
      fill(shown, slider.value);
      redraw();
    });
    return html("div", { class: "row argument" }, labelled(`Drawn for ${name} =`, slider), shown);
  });
  const sampled = "The indices are made up for this drawing. One that is out of range gives zero.";
  return html(
    "div",
    { class: "stack" },
    html("div", { class: "row" }, controls),
    routing.sample_indices && html("p", { class: "hint" }, sampled),
    canvas,
  );
}
