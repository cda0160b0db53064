// Check mine: proves a pasted program, or marks the lane that it gets wrong.

import { linkTo, remember, requestIn } from "../address.js";
import { call, explain, Problem } from "../api.js";
import { AskForm } from "../ask/form.js";
import { fill, html } from "../dom.js";
import { Drawing } from "../drawing/drawing.js";
import { loadTargets } from "../targets.js";
import { card, failure, labelled, load } from "../widgets.js";

/** @import { Program, Request } from "../types.js" */

const EXAMPLE = {
  target: "aie2p",
  element: "i32",
  mask: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0],
  program: { steps: [{ id: "v0", op: "shift", args: ["src0", "src0"], bytes: 4 }], result: "v0" },
};

/**
 * A program as JSON, a step to a line.
 * @param {Program} program
 */
function programText(program) {
  if (!Array.isArray(program?.steps)) return JSON.stringify(program) ?? "";
  const steps = program.steps.map((step) => `  ${JSON.stringify(step)}`).join(",\n");
  return `{"steps": [\n${steps}\n], "result": ${JSON.stringify(program.result)}}`;
}

/**
 * Takes a program, or a document that holds one, such as an answer.
 * @param {string} text
 * @returns {{program: Program, request?: Request}}
 */
function parsePasted(text) {
  try {
    const pasted = JSON.parse(text.trim());
    return pasted?.program ? pasted : { program: pasted };
  } catch (cause) {
    throw new Problem({ code: "invalid_request", field: "program", detail: `${cause}` });
  }
}

/**
 * @param {Request} request
 * @param {Program} program
 */
async function judge(request, program) {
  const { result, lane, result_index = 0 } = await call("v1/verify", { request, program });
  const isProven = result === "equivalent";
  const words = isProven
    ? html("span", { class: "optimal" }, "Proven: it gives these lanes for every input")
    : html("span", { class: "refuted" }, `Wrong at lane ${lane}`);
  const routing = await explain(request, program);
  const wrong = isProven ? undefined : { result: result_index, lane };
  return [
    html("p", { class: "headline", role: "status" }, words),
    routing && new Drawing(routing, wrong).element,
  ];
}

/** @param {URLSearchParams} query */
export async function checkView(query) {
  const linked = /** @type {Request & {program: Program}} */ (requestIn(query));
  const { program, ...request } = Object.keys(linked).length ? linked : EXAMPLE;
  const text = html("textarea", { rows: 13, spellcheck: "false", wrap: "off" });
  const outcome = html("div", { class: "stack" });
  /** @param {Request} asked */
  const check = (asked) => {
    const produce = async () => {
      const { program, request = asked } = parsePasted(text.value);
      if (request !== asked) form.write(request);
      remember(linkTo({ view: "check", ...request, program }));
      return judge(request, program);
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
  text.value = programText(program);
  if (program) load(outcome, () => judge(request, program), "Proving…");
  else fill(outcome, html("p", { class: "empty" }, "Paste a program to have it checked."));
  const mine = card(
    "Your program",
    labelled("Program, as JSON", text),
    html("p", { class: "hint" }, "A whole answer will do, or a file for “lanewright verify”."),
  );
  const asked = card("What it should do", form.element);
  return [html("div", { class: "columns" }, mine, asked), card("Outcome", outcome)];
}
