// How an answer works: its drawing and schedule, by way of its loops and tiles if it has them.

import { call } from "../api.js";
import { fill, html } from "../dom.js";
import { figure } from "../drawing/figure.js";

import { button, card, count, labelled, load, offer, table } from "../widgets.js";
import { nestHeading, nestText } from "./loops.js";
import { scheduleTable } from "./schedule.js";

/** @import { Answer, Candidate, Nest, Request, Routing, Tile } from "../types.js" */

const MOST_TILES = 12;

/**
 * Each program that an answer holds, with what it answers.
 * @param {Answer} answer
 * @param {Request} request
 * @returns {Candidate[]}
 */
export function candidates({ program, loops, order }, request) {
  return (
    loops?.map(({ program }, nest) => ({ request, program, nest })) ?? [{ request, program, order }]
  );
}

/**
 * @param {Tile[]} tiles
 * @param {boolean} drawFirst
 */
function tileTable(tiles, drawFirst) {
  const shown = html("div", { class: "stack" });
  /** @param {string} key */
  const draw = async (key) => {
    const [{ request, program, cost }, { rows }] = await Promise.all([
      call(`v1/sequences/${key}`),
      call(`v1/cache?key=${key}`),
    ]);
    const now = `in its own terms, as the cache now has it: ${count(cost.ops, "op")}`;
    const drawn = await figure({ request: rows[0]?.readable ?? request, program });
    return [html("h3", {}, `Tile ${key.slice(0, 12)}, ${now}`), drawn ?? tooLarge()];
  };
  const busiest = tiles.toSorted((a, b) => b.uses * b.ops - a.uses * a.ops).slice(0, MOST_TILES);
  const rows = busiest.map(({ key, source_registers, result_registers, uses, ops, status }) => [
    html("code", {}, key.slice(0, 12)),
    `${source_registers} → ${result_registers}`,
    uses,
    ops,
    html(
      "span",
      { class: status },
      status?.replace("_", " ").replace("optimal", "shortest") ?? "not searched",
    ),
    status && button("Draw", () => load(shown, () => draw(key)), { class: "link" }),
  ]);
  const first = drawFirst && busiest.find(({ status }) => status);
  if (first) load(shown, () => draw(first.key));
  const some = tiles.length > MOST_TILES ? ` These ${MOST_TILES} have the most ops in all.` : "";
  return [
    html(
      "p",
      {},
      `This is too wide for one search, so it is joined from ${count(tiles.length, "distinct tile")}.${some}`,
    ),
    table("Tiles", ["Tile", "Registers", "Uses", "Ops", "Status", "Drawing"], rows),
    shown,
  ];
}

function tooLarge() {
  return html("p", { class: "hint" }, "The whole program is too large to draw.");
}

/**
 * @param {Candidate} candidate
 * @param {Tile[] | undefined} tiles
 * @param {HTMLElement} scheduled Where the schedule goes.
 */
function programView(candidate, tiles, scheduled) {
  const title = candidate.nest === undefined ? "Schedule" : "Schedule of the body, as a function";
  const place = html("div", { class: "stack" });
  /** @param {Routing} routing */
  const onRouting = ({ schedule, source_map }) =>
    fill(place, schedule && card(title, scheduleTable(schedule, source_map)));
  fill(scheduled, place);
  return load(html("div", { class: "stack" }), async () => {
    const drawn = await figure(candidate, { onRouting });
    return [drawn ?? tooLarge(), ...(tiles ? tileTable(tiles, !drawn) : [])];
  });
}

/**
 * @param {Nest[]} nests
 * @param {Candidate[]} bodies
 * @param {HTMLElement} scheduled
 */
function loopsView(nests, bodies, scheduled) {
  const names = nests.map((nest, index) => `${index + 1} of ${nests.length}: ${nestHeading(nest)}`);
  const menu = offer(html("select"), names);
  const shown = html("div", { class: "stack" });
  const show = () => {
    const [nest, body] = [nests[menu.selectedIndex], bodies[menu.selectedIndex]];
    fill(shown, html("pre", {}, nestText(nest)), programView(body, nest.tiles, scheduled));
  };
  menu.addEventListener("change", show);
  show();
  return [nests.length > 1 && html("div", { class: "row" }, labelled("Loop nest", menu)), shown];
}

/**
 * @param {Answer} answer
 * @param {Request} request
 */
export function anatomy(answer, request) {
  const [programs, schedule] = [candidates(answer, request), html("div", { class: "stack" })];
  const content = answer.loops
    ? loopsView(answer.loops, programs, schedule)
    : programView(programs[0], answer.tiles, schedule);
  return { drawing: card("How it works", content), schedule };
}
