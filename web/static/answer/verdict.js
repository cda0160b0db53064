// How good an answer is: its status in words, its cost beside the baseline, and its proof.

import { send } from "../api.js";
import { fill, html } from "../dom.js";
import { bar, button, count, failure } from "../widgets.js";
import { candidates } from "./anatomy.js";
import { inUnits, MEASURES, objectiveOf, requestWords, scaled, statusWords } from "./units.js";

/** @import { Item } from "../ask/read.js" */
/** @import { Answer, Request } from "../types.js" */

/**
 * @param {Answer} answer
 * @param {Request} request
 */
function headline(answer, request) {
  const [{ status, cost, lower_bound }, objective] = [answer, objectiveOf(request)];
  const set = answer.instruction_set ?? "these instructions";
  const meaning =
    status === "optimal"
      ? `No program that only moves bytes with ${set} costs less.`
      : `Nothing costs less than ${inUnits(lower_bound, objective)}. A cheaper program than this may exist.`;
  const amount = html("strong", {}, inUnits(cost[objective], objective));
  const words = html("span", { class: status }, statusWords(answer, objective));
  return html(
    "div",
    {},
    html(
      "p",
      { class: "asked" },
      [requestWords(request), answer.shape?.name].filter(Boolean).join(" · "),
    ),
    html("p", { class: "headline", role: "status" }, amount, " ", words),
    html("p", { class: "hint" }, meaning),
  );
}

/**
 * @param {Answer} answer
 * @param {Request} request
 */
function comparison({ cost, baseline = {} }, request) {
  const measures = new Set(["ops", objectiveOf(request), "throughput", "cycles", "bytes"]);
  const rows = [...measures].flatMap((measure) => {
    const most = Math.max(cost[measure], baseline[measure] ?? 0, 1);
    /**
     * @param {number} amount
     * @param {string} kind
     * @param {string} suffix
     */
    const line = (amount, kind, suffix) => {
      const figure = `${scaled(amount, measure).toLocaleString("en")}${suffix}`;
      return html("dd", { class: kind }, html("span", {}, bar(amount / most, kind)), figure);
    };
    const theirs = measure in baseline && line(baseline[measure], "other", " baseline");
    return [html("dt", {}, MEASURES[measure].name), line(cost[measure], "ours", ""), theirs];
  });
  return html("dl", { class: "comparison" }, rows);
}

/**
 * @param {Answer} answer
 * @param {Request} request
 */
function proof(answer, request) {
  const { method, solver } = answer.proof;
  const manner = method.replace(/^z3,? ?/, "");
  const trouble = html("div");
  const download = async () => {
    try {
      const scripts = [];
      for (const candidate of candidates(answer, request)) {
        scripts.push(await (await send("v1/smtlib", candidate)).text());
      }
      const href = URL.createObjectURL(new Blob([scripts.join("(reset)\n")]));
      html("a", { href, download: `lanewright-${answer.key.slice(0, 12)}.smt2` }).click();
      URL.revokeObjectURL(href);
      fill(trouble);
    } catch (error) {
      fill(trouble, failure(error, download));
    }
  };
  const words = `Proven for every input by ${solver}${manner && `, ${manner}`}.`;
  const line = [html("span", { class: "grow" }, words), button("Download SMT-LIB", download)];
  return [html("div", { class: "row" }, line), trouble];
}

/**
 * @param {number} yours
 * @param {Answer} answer
 * @param {Request} request
 */
function besideYours(yours, { cost, lower_bound }, request) {
  const objective = objectiveOf(request);
  let words = "Nothing cheaper was found, though it may exist.";
  if (yours <= lower_bound) words = "It cannot be improved.";
  if (yours > cost[objective]) words = "It can be improved.";
  const figures = `Yours takes ${inUnits(yours, objective)}, beside ${inUnits(cost[objective], objective)} here. `;
  return html("p", { class: "yours" }, figures, html("strong", {}, words));
}

const MOST_LISTED_LANES = 32;

/** @param {number[][]} order */
function chosenOrder(order) {
  if (order.every((lanes) => lanes.every((lane, at) => lane === at))) {
    return html("p", {}, "The lanes come in the order that was asked for.");
  }
  const [first] = order;
  const whose = order.length > 1 ? "The first result’s lanes" : "The lanes";
  const more = first.length > MOST_LISTED_LANES ? ", …" : "";
  const lanes = html("code", {}, first.slice(0, MOST_LISTED_LANES).join(", ") + more);
  return html("p", {}, `${whose} come in this order: `, lanes);
}

/**
 * @param {Answer} answer
 * @param {Request} request
 * @param {Item} [item] What the text that asked says of it.
 */
export function verdict(answer, request, item) {
  const { cost, cached, order, unconfirmed = [] } = answer;
  const operands = item?.operands.map((name, index) => `src${index} is ${name}`).join(", ");
  const facts = [
    count(cost.constants, "constant"),
    count(cost.vector_registers, "vector register"),
    count(cost.scalar_registers, "scalar register"),
    cost.stack_bytes > 0 && `${count(cost.stack_bytes, "byte")} of stack`,
    cached && "from the cache",
  ];
  return [
    headline(answer, request),
    item?.writtenCost !== undefined && besideYours(item.writtenCost, answer, request),
    comparison(answer, request),
    html(
      "p",
      { class: "hint" },
      "A trip is one turn of a loop, with constants hoisted. The baseline is the same permutation, lowered with no search.",
    ),
    operands && html("p", {}, operands),
    html("p", {}, facts.filter(Boolean).join(" · ")),
    order && chosenOrder(order),
    ...unconfirmed.map((doubt) => html("p", { class: "doubt" }, `Unconfirmed: ${doubt}.`)),
    ...proof(answer, request),
  ];
}
