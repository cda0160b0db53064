// The atlas: every shuffle of a target, drawn, with its names in each language.

import { linkTo, remember } from "../address.js";
import { LANGUAGES } from "../answer/take.js";
import { call } from "../api.js";
import { fill, html } from "../dom.js";
import { Flow } from "../drawing/flow.js";
import { Rows, stepRows } from "../drawing/rows.js";
import { loadTargets, targetFields, targetLabel, targetOf } from "../targets.js";
import { card, count, labelled, load, offer } from "../widgets.js";

/** @import { Request, Routing } from "../types.js" */
/** @typedef {{title: string, names: Record<string, string>, request: Request, routing: Routing}} Entry */

/** @param {Entry} entry */
function plate({ title, names, request, routing }) {
  const flow = new Flow(routing);
  const rows = stepRows(flow, routing.values.length - 1).map((row) => ({
    ...row,
    title: routing.values[row.value].name,
    note: "",
  }));
  const drawn = new Rows(flow, rows, { gap: 52, gutter: 56, label: title }).drawWires();
  const spellings = Object.entries(names).flatMap(([format, name]) => [
    html("dt", {}, LANGUAGES[format] ?? format),
    html("dd", {}, html("code", {}, name)),
  ]);
  const lanes = html("a", { href: linkTo(request) }, `as a mask of ${request.element} lanes`);
  return html(
    "article",
    { class: "card plate" },
    html(
      "div",
      { class: "stack" },
      html("div", {}, html("h2", {}, title), html("p", { class: "hint" }, lanes)),
      html("dl", { class: "pairs" }, spellings),
    ),
    html("div", { class: "scroll" }, drawn.element),
  );
}

/** @param {URLSearchParams} query */
export async function atlasView(query) {
  const targets = await loadTargets();
  const named = {
    target: query.get("target") ?? "",
    vector_bits: Number(query.get("vector_bits")),
  };
  const target = offer(
    html("select"),
    targets.map(targetLabel),
    targetLabel(targetOf(targets, named)),
  );
  const filter = html("input", { type: "search", placeholder: "T16, zip, …" });
  const tally = html("p", { class: "hint", role: "status" });
  const list = html("div", { class: "stack" });
  /** @type {{words: string, element: HTMLElement}[]} */
  let plates = [];

  const applyFilter = () => {
    const wanted = filter.value.trim().toLowerCase();
    for (const { words, element } of plates) element.hidden = !words.includes(wanted);
    const shown = plates.filter(({ element }) => !element.hidden).length;
    fill(tally, shown ? count(shown, "instruction") : "No instruction has such a name.");
  };
  const fetchPlates = async () => {
    /** @type {{instructions: Entry[]}} */
    const { instructions } = await call(`v1/atlas${linkTo(targetFields(targets, target.value))}`);
    plates = instructions.map((entry) => ({
      words: [entry.title, ...Object.values(entry.names)].join("\n").toLowerCase(),
      element: plate(entry),
    }));
    applyFilter();
    return plates.map(({ element }) => element);
  };
  filter.addEventListener("input", applyFilter);
  target.addEventListener("change", () => {
    remember(linkTo({ view: "atlas", ...targetFields(targets, target.value) }));
    load(list, fetchPlates);
  });
  const controls = [labelled("Target", target), labelled("Name", filter)];
  return [
    card(
      "Instruction atlas",
      html(
        "p",
        {},
        "Each cell is labelled with the lane of the operands, laid end to end, that it holds.",
      ),
      html("div", { class: "row" }, controls),
      tally,
    ),
    load(list, fetchPlates),
  ];
}
