// Browses the cache. The server filters, sorts and pages, so its size does not matter here.

import { linkTo } from "../address.js";
import { inUnits, MEASURES, objectiveOf, scaled, sourcesWords } from "../answer/units.js";
import { call } from "../api.js";
import { textOf } from "../ask/text.js";
import { html } from "../dom.js";
import { remember } from "../history.js";
import { FIRST_PROFILE, machineLabel, targetNames } from "../targets.js";
import { bar, button, card, clip, count, labelled, load, offer, table } from "../widgets.js";

/** @import { Request } from "../types.js" */

/**
 * @typedef {object} Row
 * @property {string} key
 * @property {Request} readable
 * @property {{name: string}} [shape]
 * @property {string} status
 * @property {number} ops
 * @property {number} cost
 * @property {number} lower_bound
 * @property {number} hits
 * @property {number} updated_at
 */

/** @typedef {{target: string, ops: number, rows: number, optimal: number}} Length */

const PAGE_ROWS = 25;
const FURTHEST_ROWS = 6;
const MOST_BARS = 12;

/** @param {Request} request */
function profileWords({
  profile = FIRST_PROFILE,
  without = [],
  max_vector_registers,
  max_scalar_registers,
}) {
  const parts = [
    profile,
    without.length > 0 && clip(`without ${without.join(", ")}`, 40),
    max_vector_registers !== undefined && `≤ ${count(max_vector_registers, "vector register")}`,
    max_scalar_registers !== undefined && `≤ ${count(max_scalar_registers, "scalar register")}`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** @param {Row} row */
function cells({
  key,
  readable: request,
  shape,
  status,
  ops,
  cost,
  lower_bound,
  hits,
  updated_at,
}) {
  const objective = objectiveOf(request);
  const { carrier = "vector", result_carrier = carrier } = request;
  const gap = `${inUnits(cost, objective)}, at least ${scaled(lower_bound, objective)}`;
  const text = html("code", { class: "hint" }, clip(textOf(request), 32));
  return {
    Key: html("a", { href: linkTo(request) }, html("code", {}, key.slice(0, 12))),
    Target: machineLabel(request),
    Permutation: [shape && html("div", {}, clip(shape.name, 40)), text],
    Lanes: sourcesWords(request),
    Carrier: carrier === result_carrier ? carrier : `${carrier} → ${result_carrier}`,
    Minimizes: objective.replace("_", " "),
    Profile: profileWords(request),
    Ops: ops,
    Status: html("span", { class: status }, status === "optimal" ? MEASURES[objective].best : gap),
    Hits: hits,
    Updated: html(
      "span",
      { title: new Date(updated_at * 1000).toLocaleString() },
      new Date(updated_at * 1000).toLocaleDateString(),
    ),
  };
}

function howToFill() {
  const command = `lanewright warm --family reversals,transposes --target ${targetNames()[0]}`;
  return html(
    "div",
    { class: "empty stack" },
    html(
      "p",
      {},
      "Nothing is cached yet. Each answer under ",
      html("a", { href: "./" }, "Solve"),
      " is kept here.",
    ),
    html("p", {}, "To fill the cache ahead of time, run this with the server’s --db:"),
    html("code", {}, command),
  );
}

/**
 * @param {string} name
 * @param {Row[]} rows
 * @param {(keyof ReturnType<typeof cells>)[]} columns
 */
function rowTable(name, rows, columns) {
  return table(
    name,
    columns,
    rows.map(cells).map((row) => columns.map((column) => row[column])),
  );
}

/** @param {Length[]} lengths */
function histogram(lengths) {
  if (lengths.length === 0) return html("p", { class: "empty" }, "No programs to count.");
  // Most programs are short, so past the first few lengths each bar spans twice the one before.
  const span = (/** @type {number} */ ops) => {
    const low = 2 ** Math.floor(Math.log2(ops));
    return ops < 8 || lengths.length <= MOST_BARS ? `${ops}` : `${low}–${2 * low - 1}`;
  };
  const sorted = lengths.toSorted((a, b) => a.ops - b.ops);
  const bars = [...Map.groupBy(sorted, ({ ops }) => span(ops))].map(([label, group]) => ({
    label,
    rows: group.reduce((sum, { rows }) => sum + rows, 0),
    optimal: group.reduce((sum, { optimal }) => sum + optimal, 0),
  }));
  const most = Math.max(...bars.map(({ rows }) => rows));
  const lines = bars.flatMap(({ label, rows, optimal }) => {
    const parts = [bar(optimal / most, "ours"), bar((rows - optimal) / most, "other")];
    const figure = html("dd", {}, html("span", {}, parts), rows.toLocaleString("en"));
    return [html("dt", {}, `${label} ${label === "1" ? "op" : "ops"}`), figure];
  });
  return [
    html("dl", { class: "comparison histogram" }, lines),
    html("p", { class: "hint" }, "Solid: proven optimal. Hatched: best known."),
  ];
}

function filterControls() {
  /** @param {Parameters<typeof offer>[1]} choices */
  const menu = (...choices) => offer(html("select"), choices);
  return Object.entries({
    target: labelled("Target", menu(["", "all"], ...targetNames())),
    status: labelled("Status", menu(["", "all"], "optimal", ["best_known", "best known"])),
    min_ops: labelled("Fewest ops", html("input", { type: "number", min: 0 })),
    max_ops: labelled("Most ops", html("input", { type: "number", min: 0 })),
    key: labelled("Key starts with", html("input", { spellcheck: "false" })),
    sort: labelled("Sort by", menu(["", "hits"], "ops", ["gap", "gap to bound"], "updated")),
    ascending: labelled("Order", menu(["", "descending"], ["true", "ascending"])),
  }).map(([name, field]) => {
    const control = /** @type {HTMLInputElement} */ (field.lastElementChild);
    return { name, field, control };
  });
}

/**
 * @param {Record<string, string>} filters
 * @param {number} offset
 * @param {(offset: number) => void} turn
 */
async function page(filters, offset, turn) {
  const { total, rows } = await call(`v1/cache${linkTo({ ...filters, offset, limit: PAGE_ROWS })}`);
  const { sort: _, ascending: __, ...conditions } = filters;
  if (total === 0 && !Object.values(conditions).some(Boolean)) return howToFill();
  if (total === 0) return html("p", { class: "empty" }, "No cached answer matches.");
  const end = offset + rows.length;
  return [
    html(
      "div",
      { class: "row" },
      html(
        "span",
        { class: "grow", role: "status" },
        `${offset + 1}–${end} of ${count(total, "answer")}`,
      ),
      button("Previous", () => turn(Math.max(offset - PAGE_ROWS, 0)), { disabled: offset === 0 }),
      button("Next", () => turn(end), { disabled: end >= total }),
    ),
    rowTable("Cached answers", rows, [
      "Key",
      "Target",
      "Permutation",
      "Lanes",
      "Carrier",
      "Minimizes",
      "Profile",
      "Ops",
      "Status",
      "Hits",
      "Updated",
    ]),
  ];
}

/** @param {string} target */
async function furthest(target) {
  const filters = { target, status: "best_known", sort: "gap", limit: FURTHEST_ROWS };
  const { rows } = await call(`v1/cache${linkTo(filters)}`);
  if (rows.length === 0) return html("p", { class: "empty" }, "No answer is above its bound.");
  return rowTable("Furthest from their bound", rows, ["Key", "Target", "Lanes", "Status"]);
}

/** @param {URLSearchParams} query */
export async function cacheView(query) {
  const controls = filterControls();
  for (const { name, control } of controls) control.value = query.get(name) ?? "";
  const filters = () =>
    Object.fromEntries(controls.map(({ name, control }) => [name, control.value]));
  const [lengths, gaps, listing] = [0, 1, 2].map(() => html("div", { class: "stack" }));

  const frame = html("div", {}, listing);

  /** @param {number} offset */
  const turn = (offset) => {
    remember(linkTo({ view: "cache", ...filters(), offset: offset || undefined }), {
      scroll: scrollY,
    });
    // A last page is shorter, and the buttons must stay where they are.
    frame.style.minHeight = `${frame.offsetHeight}px`;
    load(listing, () => page(filters(), offset, turn));
    listing.focus({ preventScroll: true });
  };
  const summarize = () => {
    const { target } = filters();
    load(gaps, () => furthest(target));
    load(lengths, async () => {
      /** @type {Length[]} */
      const all = (await call("v1/cache/statistics")).lengths;
      return histogram(all.filter((length) => !target || length.target === target));
    });
  };
  const onchange = () => {
    remember(linkTo({ view: "cache", ...filters() }));
    load(listing, () => page(filters(), 0, turn));
  };
  controls[0].control.addEventListener("change", summarize);
  listing.tabIndex = -1;
  summarize();
  load(listing, () => page(filters(), Number(query.get("offset")), turn));
  const summary = [card("Program lengths", lengths), card("Furthest from their bound", gaps)];
  const fields = html(
    "div",
    { class: "fields", onchange },
    controls.map(({ field }) => field),
  );
  return [html("div", { class: "columns" }, summary), card("Cache", fields, frame)];
}
