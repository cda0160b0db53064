// Check mine: proves a pasted program, or marks the lane that it gets wrong.

import { linkTo, remember, requestIn } from "../address.js";
import { call, Problem } from "../api.js";
import { AskForm } from "../ask/form.js";
import { fill, html } from "../dom.js";
import { figure } from "../drawing/figure.js";
import { loadTargets } from "../targets.js";
import { card, failure, labelled, load } from "../widgets.js";

/** @import { Candidate, Program, Request } from "../types.js" */

const EXAMPLE = {
  target: "aie2p",
  element: "i32",
  mask: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0],
  program: { steps: [{ id: "v0", op: "shift", args: ["src0", "src0"], bytes: 4 }], result: "v0" },
};

/**
 * In an address, `order` is the request's field, so the order that was chosen has another name.
 * @param {Candidate} candidate
 */
export function checkLink({ request, program, order, nest }) {
  return linkTo({ view: "check", ...request, program, chosen_order: order, nest });
}

/**
 * A program as JSON, a step to a line. What goes with it makes it part of a document.
 * @param {Candidate} candidate
 * @returns {string}
 */
function programText({ request, program, ...rest }) {
  const beside = JSON.stringify(rest).slice(1, -1);
  if (beside) return `{${beside}, "program":\n${programText({ request, program })}}`;
  if (!Array.isArray(program?.steps)) return JSON.stringify(program) ?? "";
  const steps = program.steps.map((step) => `  ${JSON.stringify(step)}`).join(",\n");
  return `{"steps": [\n${steps}\n], "result": ${JSON.stringify(program.result)}}`;
}

/**
 * Takes a program, or a document that holds one, such as an answer.
 * @param {string} text
 * @param {Request} asked For a text that holds no request.
 * @returns {Candidate}
 */
function parsePasted(text, asked) {
  try {
    const pasted = JSON.parse(text.trim());
    const {
      request = asked,
      program,
      order,
      nest,
    } = pasted?.program ? pasted : { program: pasted };
    return { request, program, order, nest };
  } catch (cause) {
    throw new Problem({ code: "invalid_request", field: "program", detail: `${cause}` });
  }
}

/** @param {Candidate} candidate */
async function judge(candidate) {
  const verdict = await call("v1/verify", candidate);
  const { result, lane, result_index = 0, wanted, got } = verdict;
  const isProven = result === "equivalent";
  const words = isProven
    ? html("span", { class: "optimal" }, "Proven: it gives these lanes for every input")
    : html("span", { class: "refuted" }, `Wrong at lane ${lane}`);
  const wrong = isProven ? undefined : { result: result_index, lane };
  return [
    html("p", { class: "headline", role: "status" }, words),
    !isProven && html("p", {}, `It should hold ${wanted}, but holds ${got}.`),
    await figure(candidate, { wrong, values: valuesIn(`${wanted}`) }),
  ];
}

/**
 * The values of the parameters for which a program is refuted.
 * @param {string} wanted Such as `source lane 0 when n is 3`.
 */
function valuesIn(wanted) {
  const pairs = [...wanted.matchAll(/(?:when|and) (\w+) is (-?\d+)/g)];
  return Object.fromEntries(pairs.map(([, name, value]) => [name, Number(value)]));
}

/** @param {URLSearchParams} query */
export async function checkView(query) {
  /** @type {Request & {program: Program, chosen_order?: number[][], nest?: number}} */
  const linked = Object.keys(requestIn(query)).length
    ? /** @type {any} */ (requestIn(query))
    : EXAMPLE;
  const { program, chosen_order: order, nest, ...request } = linked;
  const first = { request, program, order, nest };
  const text = html("textarea", { rows: 13, spellcheck: "false", wrap: "off" });
  const outcome = html("div", { class: "stack" });
  /** @param {Request} asked */
  const check = (asked) => {
    const produce = async () => {
      const candidate = parsePasted(text.value, asked);
      if (candidate.request !== asked) form.write(candidate.request);
      remember(checkLink(candidate));
      return judge(candidate);
    };
    load(outcome, produce, "Proving…");
  };
  const form = new AskForm(await loadTargets(), "Check the program", {
    onRequest: check,
    onFailure: (problem) =>
      fill(
        outcome,
        failure(problem, () => form.submit()),
      ),
  });
  form.write(request);
  text.value = programText(first);
  if (program) load(outcome, () => judge(first), "Proving…");
  else fill(outcome, html("p", { class: "empty" }, "Paste a program to have it checked."));
  const mine = card(
    "Your program",
    labelled("Program, as JSON", text),
    html("p", { class: "hint" }, "A whole answer will do, or a file for “lanewright verify”."),
  );
  const asked = card("What it should do", form.element);
  return [html("div", { class: "columns" }, mine, asked), card("Outcome", outcome)];
}
