// The atlas: every shuffle of a target, described and drawn, with its names in each language.

import { linkTo, requestIn } from "../address.js";
import { LANGUAGES } from "../answer/take.js";
import { call } from "../api.js";
import { draftOf, fitted, machineOf, menusOf } from "../ask/draft.js";
import { fill, html } from "../dom.js";
import { Flow } from "../drawing/flow.js";
import { Rows, stepRows } from "../drawing/rows.js";
import { notes, remember } from "../history.js";
import { LABELS } from "../labels.js";
import { entryOf, machineLabel, targetChoices } from "../targets.js";
import { card, count, labelled, load, offer } from "../widgets.js";

/** @import { Draft } from "../ask/draft.js" */
/** @import { Request, Routing } from "../types.js" */

/**
 * @typedef {object} Entry
 * @property {string} title
 * @property {string} summary
 * @property {{name: string}} [shape]
 * @property {Record<string, string>} names
 * @property {Request} request
 * @property {Routing} routing
 */

/** @param {Entry} entry */
function plate({ title, summary, shape, names, request, routing }) {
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
  const lanes = html(
    "a",
    { href: linkTo(request) },
    `${shape?.name ?? "a mask"} on ${request.element} lanes`,
  );
  return html(
    "article",
    { class: "card plate" },
    html(
      "div",
      { class: "stack" },
      html(
        "div",
        {},
        html("h2", {}, title),
        html("p", {}, summary),
        html("p", { class: "hint" }, "Drawn: ", lanes),
      ),
      html("dl", { class: "pairs" }, spellings),
    ),
    html("div", { class: "scroll" }, drawn.element),
  );
}

/** @param {Entry} entry */
function wordsOf({ title, summary, shape, names, request }) {
  return [title, summary, shape?.name, request.element, ...Object.values(names)]
    .join("\n")
    .toLowerCase();
}

/**
 * The menus that decide which instructions there are.
 * @param {Draft} draft
 * @param {(changes: Draft) => void} onChange
 */
function machineMenus(draft, onChange) {
  const fixed = targetChoices().filter(({ scalable }) => !scalable);
  /** @type {Record<string, Parameters<typeof offer>[1]>} */
  const menus = { ...menusOf(draft), target: fixed.map(machineLabel) };
  const names = entryOf(machineOf(draft)).cpu ? ["target", "cpu", "vector_bits"] : ["target"];
  return names.map((name) => {
    const menu = offer(html("select"), menus[name], draft[name]);
    menu.addEventListener("change", () => onChange({ [name]: menu.value }));
    return labelled(LABELS[name], menu);
  });
}

/** @param {URLSearchParams} query */
export async function atlasView(query) {
  const filter = html("input", {
    type: "search",
    placeholder: "interleave i16, zip1, …",
    size: 28,
  });
  const tally = html("p", { class: "hint", role: "status" });
  const [menus, list] = [html("div", { class: "row" }), html("div", { class: "stack" })];

  const applyFilter = () => {
    notes().filter = filter.value;
    const wanted = filter.value.toLowerCase().split(/\s+/);
    const plates = [...list.querySelectorAll("article")];
    for (const one of plates)
      one.hidden = !wanted.every((word) => one.dataset.words?.includes(word));
    const shown = plates.filter(({ hidden }) => !hidden).length;
    fill(
      tally,
      plates.length > 0 && (shown ? count(shown, "instruction") : "No instruction matches."),
    );
  };
  /** @param {Draft} draft */
  const show = (draft) => {
    const focused = document.activeElement?.id ?? "";
    const onChange = (/** @type {Draft} */ changes) => {
      const next = fitted({ ...draft, ...changes });
      remember(linkTo({ view: "atlas", ...machineOf(next) }), { filter: filter.value });
      show(next);
    };
    fill(menus, machineMenus(draft, onChange));
    document.getElementById(focused)?.focus();
    load(list, async () => {
      /** @type {{instructions: Entry[]}} */
      const { instructions } = await call(`v1/atlas${linkTo(machineOf(draft))}`);
      return instructions.map((entry) => {
        const element = plate(entry);
        element.dataset.words = wordsOf(entry);
        return element;
      });
    });
  };
  filter.value = notes().filter ?? "";
  filter.addEventListener("input", applyFilter);
  new MutationObserver(() => list.isConnected && applyFilter()).observe(list, { childList: true });
  show(fitted(draftOf(requestIn(query))));
  const about =
    "Each cell is labelled with the lane of the operands, laid end to end, that it holds.";
  const controls = html("div", { class: "row" }, menus, labelled("Name or meaning", filter));
  return [card("Instruction atlas", html("p", {}, about), controls, tally), list];
}
