// How good an answer is: its status in words, its cost beside the baseline, and its proof.

import { send } from "../api.js";
import { fill, html } from "../dom.js";
import { bar, button, count, failure } from "../widgets.js";
import { candidates } from "./anatomy.js";

/** @import { Answer, Request } from "../types.js" */

/** @type {Record<string, string>} */
const UNITS = { ops: "op", inline_cycles: "inline cycle", bytes: "byte" };

/**
 * An amount in the unit of the request's objective.
 * @param {number} amount
 * @param {Request} request
 */
export function inUnits(amount, { objective = "ops" }) {
  return count(amount, UNITS[objective] ?? objective);
}

/**
 * @param {Answer} answer
 * @param {Request} request
 */
function headline({ status, cost, lower_bound }, request) {
  const isOptimal = status === "optimal";
  const words = isOptimal ? "shortest possible" : `best known: at least ${lower_bound}`;
  const meaning = isOptimal
    ? "No program that only moves bytes with these instructions costs less."
    : `Nothing costs less than ${inUnits(lower_bound, request)}. A cheaper program than this may exist.`;
  const amount = inUnits(cost[request.objective ?? "ops"], request);
  const parts = [html("strong", {}, amount), " ", html("span", { class: status }, words)];
  return html(
    "div",
    {},
    html("p", { class: "headline", role: "status" }, parts),
    html("p", { class: "hint" }, meaning),
  );
}

/**
 * @param {Answer} answer
 * @param {Request} request
 */
function comparison({ cost, baseline = {} }, { objective = "ops" }) {
  const rows = [...new Set(["ops", objective, "cycles", "bytes"])].flatMap((measure) => {
    const most = Math.max(cost[measure], baseline[measure] ?? 0, 1);
    /**
     * @param {number} amount
     * @param {string} kind
     * @param {string} suffix
     */
    const line = (amount, kind, suffix) => {
      const figure = `${amount.toLocaleString("en")}${suffix}`;
      return html("dd", { class: kind }, html("span", {}, bar(amount / most, kind)), figure);
    };
    const theirs = measure in baseline && line(baseline[measure], "other", " baseline");
    return [html("dt", {}, measure.replace("_", " ")), line(cost[measure], "ours", ""), theirs];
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
 */
export function verdict(answer, request) {
  const { cost, shape, cached, order, unconfirmed = [] } = answer;
  const facts = [
    shape?.name,
    count(cost.constants, "constant"),
    count(cost.vector_registers, "vector register"),
    count(cost.scalar_registers, "scalar register"),
    cached && "from the cache",
  ];
  return [
    headline(answer, request),
    comparison(answer, request),
    html("p", { class: "hint" }, "The baseline is the same permutation, lowered with no search."),
    html("p", {}, facts.filter(Boolean).join(" · ")),
    order && chosenOrder(order),
    ...unconfirmed.map((doubt) => html("p", { class: "doubt" }, `Unconfirmed: ${doubt}.`)),
    ...proof(answer, request),
  ];
}
