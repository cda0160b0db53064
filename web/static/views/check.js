// Check mine: proves a pasted program, or marks the lane that it gets wrong.

import { requestIn } from "../address.js";
import { candidates } from "../answer/anatomy.js";
import { checkLink } from "../answer/links.js";
import { requestWords } from "../answer/units.js";
import { call, mistake } from "../api.js";
import { draftOf } from "../ask/draft.js";
import { AskForm } from "../ask/form.js";
import { chosenIn } from "../ask/read.js";
import { fill, html, showOnly } from "../dom.js";
import { figure } from "../drawing/figure.js";
import { isObject, parseJson } from "../json.js";
import { Subject } from "../subject.js";
import { card, labelled, load, unasked } from "../widgets.js";

/** @import { Draft } from "../ask/draft.js" */
/** @import { Asking } from "../subject.js" */
/** @import { Candidate, Request } from "../types.js" */

const EXAMPLE = {
  target: "aie2p",
  element: "i32",
  mask: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0],
  program: { steps: [{ id: "v0", op: "shift", args: ["src0", "src0"], bytes: 4 }], result: "v0" },
};

/**
 * A program as JSON, a step to a line. What goes with it makes it part of a document.
 * @param {Omit<Candidate, "request">} candidate
 * @returns {string}
 */
function programText({ program, ...rest }) {
  const beside = JSON.stringify(rest).slice(1, -1);
  if (beside) return `{${beside}, "program":\n${programText({ program })}}`;
  if (typeof program === "string") return program;
  if (!Array.isArray(program?.steps)) return JSON.stringify(program) ?? "";
  const steps = program.steps.map((step) => `  ${JSON.stringify(step)}`).join(",\n");
  return `{"steps": [\n${steps}\n], "result": ${JSON.stringify(program.result)}}`;
}

/**
 * Takes a program, or a document that holds some, such as an answer.
 * @param {string} text
 */
function parsePasted(text) {
  if (!/^\s*[{["]/.test(text)) return /** @type {any} */ ({ program: text });
  const pasted = parseJson(text, "program");
  if (!isObject(pasted))
    throw mistake("program", 'give an object, such as {"steps": [], "result": "src0"}');
  const isDocument = ["program", "loops", "request"].some((name) => name in pasted);
  const whole = isDocument ? pasted : { program: pasted };
  if (!isObject(whole.request ?? {})) throw mistake("program", "its “request” is not an object");
  const hasBodies =
    Array.isArray(whole.loops) && whole.loops.length > 0 && whole.loops.every(isObject);
  if (!hasBodies && !whole.program) throw mistake("program", "this text holds none");
  return /** @type {any} */ ({ ...whole, loops: hasBodies ? whole.loops : undefined });
}

/**
 * The request that a text holds, as JSON, or "" if it holds none.
 * @param {string} text
 */
function requestText(text) {
  try {
    const { request } = parsePasted(text);
    return request ? JSON.stringify(request) : "";
  } catch {
    return undefined;
  }
}

/**
 * A pasted request fills in the form, once. From then on it is the form that is judged.
 * @param {Draft} draft
 * @param {string} program
 * @returns {Draft}
 */
function withProgram(draft, program) {
  const held = requestText(program) ?? draft.held;
  return { ...(held && held !== draft.held && draftOf(JSON.parse(held))), program, held };
}

/**
 * The values of the parameters for which a program is refuted.
 * @param {string} wanted Such as `source lane 0 when n is 3`.
 */
function valuesIn(wanted) {
  const pairs = [...wanted.matchAll(/(?:when|and) (\w+) is (-?\d+)/g)];
  return Object.fromEntries(pairs.map(([, name, value]) => [name, Number(value)]));
}

/**
 * @param {string} kind
 * @param {string} words
 * @param {Request} request
 */
function headline(kind, words, request) {
  const line = html(
    "p",
    { class: "headline", role: "status" },
    html("span", { class: kind }, words),
  );
  return html("div", {}, line, html("p", { class: "hint" }, requestWords(request)));
}

/** @param {Candidate[]} all One program, or the body of each nest of loops. */
async function judge(all) {
  for (const candidate of all) {
    const { result, lane, result_index, wanted, got } = await call("v1/verify", candidate);
    if (result === "equivalent") continue;
    const { request, nest } = candidate;
    const whose = request.results && nest === undefined ? `result ${result_index}` : "the result";
    const where = nest === undefined ? "" : `, in the body of nest ${nest + 1}`;
    return [
      headline("refuted", `Wrong at lane ${lane} of ${whose}${where}`, request),
      html("p", {}, `It should hold ${wanted}, but holds ${got}.`),
      await figure(candidate, { wrong: { result: result_index, lane }, values: valuesIn(wanted) }),
    ];
  }
  const bodies = all.length > 1 && `All ${all.length} bodies are proven, and the first is drawn.`;
  return [
    headline("optimal", "Proven: it gives these lanes for every input", all[0].request),
    bodies && html("p", {}, bodies),
    await figure(all[0]),
  ];
}

/** @param {Asking} asking */
function outcomeOf({ draft, publish }) {
  if (!draft.program.trim()) return unasked("Paste a program to have it checked.");
  const produce = async () => {
    const pasted = parsePasted(draft.program);
    const { request } = await chosenIn(draft);
    const all = candidates(pasted, request).map((one) => ({
      nest: pasted.nest ?? undefined,
      ...one,
    }));
    publish(checkLink(all[0]));
    const lacksRequest = pasted.key && !pasted.request;
    const doubt = "This answer does not say what was asked, so it is judged against the form.";
    return [lacksRequest && html("p", { class: "doubt" }, doubt), ...(await judge(all))];
  };
  return load(html("div", { class: "stack" }), produce, "Proving…");
}

/** @param {Draft} draft */
function hintFor(draft) {
  if (!draft.held) return "A whole answer will do, or a file for “lanewright verify”.";
  const pasted = Object.entries(draftOf(JSON.parse(draft.held)));
  return pasted.every(([name, value]) => draft[name] === value)
    ? "The request in this text has filled in the form."
    : "The form now differs from the request in this text. It is the form that is judged.";
}

/**
 * @param {URLSearchParams} query
 * @param {AbortSignal} left
 */
export async function checkView(query, left) {
  /** @type {Record<string, any>} */
  const linked = Object.keys(requestIn(query)).length ? requestIn(query) : EXAMPLE;
  const { program, chosen_order: order, nest, ...request } = linked;
  const first = { ...draftOf(request), program: programText({ program, order, nest }) };
  const subject = new Subject(first, outcomeOf, left);

  const text = html("textarea", { rows: 13, spellcheck: "false", wrap: "off" });
  text.addEventListener("input", () => subject.edit(withProgram(subject.draft, text.value)));
  const [hint, shown] = [html("p", { class: "hint" }), html("div")];
  const prompt = unasked("Press “Check the program” for a verdict on what is above.");
  subject.watch(() => {
    if (text.value !== subject.draft.program) text.value = subject.draft.program;
    fill(hint, hintFor(subject.draft));
    showOnly(shown, subject.outcome ?? prompt);
  });
  const mine = card("Your program", labelled("Program, as JSON or assembly", text), hint);
  const asked = card("What it should do", new AskForm(subject, "Check the program").element);
  return [html("div", { class: "columns" }, mine, asked), card("Outcome", shown)];
}
