// How good an answer is: its status in words, its cost beside the baseline, and its proof.

import { send } from "../api.js";
import { fill, html } from "../dom.js";
import { bar, button, count, failure } from "../widgets.js";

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

/** @param {Answer} answer */
function comparison({ cost, baseline = {} }) {
  const rows = ["ops", "cycles", "bytes"].flatMap((measure) => {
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
    return [html("dt", {}, measure), line(cost[measure], "ours", ""), theirs];
  });
  return html("dl", { class: "comparison" }, rows);
}

/**
 * @param {Answer} answer
 * @param {Request} request
 */
function proof({ key, program, proof: { method, solver } }, request) {
  const trouble = html("div");
  const download = async () => {
    try {
      const script = await (await send("v1/smtlib", { request, program })).blob();
      const href = URL.createObjectURL(script);
      html("a", { href, download: `lanewright-${key.slice(0, 12)}.smt2` }).click();
      URL.revokeObjectURL(href);
      fill(trouble);
    } catch (error) {
      fill(trouble, failure(error, download));
    }
  };
  const words = `Proven for every input by ${solver}${method === "z3" ? "" : ` (${method})`}.`;
  const line = [html("span", { class: "grow" }, words), button("Download SMT-LIB", download)];
  return [html("div", { class: "row" }, line), trouble];
}

/**
 * @param {Answer} answer
 * @param {Request} request
 */
export function verdict(answer, request) {
  const { cost, shape, cached, unconfirmed = [] } = answer;
  const facts = [
    shape?.name,
    count(cost.constants, "constant"),
    count(cost.vector_registers, "vector register"),
    count(cost.scalar_registers, "scalar register"),
    cached && "from the cache",
  ];
  return [
    headline(answer, request),
    comparison(answer),
    html("p", { class: "hint" }, "The baseline broadcasts each lane and selects it into place."),
    html("p", {}, facts.filter(Boolean).join(" · ")),
    ...unconfirmed.map((doubt) => html("p", { class: "doubt" }, `Unconfirmed: ${doubt}.`)),
    ...proof(answer, request),
  ];
}
