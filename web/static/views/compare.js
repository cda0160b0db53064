// One permutation on every target, side by side.

import { linkTo, requestIn } from "../address.js";
import { compareLink, PORTABLE_FIELDS, portable } from "../answer/links.js";
import { MEASURES, objectiveOf, scaled, sourcesWords, statusWords } from "../answer/units.js";
import { lookUp, Problem, search } from "../api.js";
import { draftOf } from "../ask/draft.js";
import { AskForm } from "../ask/form.js";
import { chosenIn } from "../ask/read.js";
import { fill, html, showOnly } from "../dom.js";
import { inWords } from "../labels.js";
import { Subject } from "../subject.js";
import { entryOf, everyMachine, machineLabel, withNewestProfile } from "../targets.js";
import { card, failure, load, table, unasked, waiting } from "../widgets.js";

/** @import { Asking } from "../subject.js" */
/** @import { Answer, Request } from "../types.js" */

const EXAMPLE = { element: "i32", shape: "transpose(src0, 4, 4)" };
const COLUMNS = ["ops", "throughput", "bytes"];

/**
 * Such as "2 shuffle, 1 select". Steps that only rename registers are no ops.
 * @param {Answer} answer
 */
function mix({ program, loops }) {
  const steps = (loops?.map((nest) => nest.program) ?? [program]).flatMap(({ steps }) => steps);
  const paid = steps.filter(({ op }) => !["slice", "concat"].includes(op));
  return [...Map.groupBy(paid, ({ op }) => op)]
    .map(([op, uses]) => `${uses.length} ${op}`)
    .join(", ");
}

/**
 * The cells of a row, from the cache or from a quick search.
 * @param {Request} request
 * @param {AbortSignal} signal
 */
async function cellsOf(request, signal) {
  try {
    const answer =
      (await lookUp(request)) ?? (await search({ ...request, effort: "quick" }, () => {}, signal));
    return [
      ...COLUMNS.map((measure) =>
        html("td", {}, scaled(answer.cost[measure], measure).toLocaleString("en")),
      ),
      html("td", { class: answer.status }, statusWords(answer, objectiveOf(request))),
      html("td", {}, html("code", {}, mix(answer))),
    ];
  } catch (error) {
    if (!(error instanceof Problem && error.isCallers)) throw error;
    return [html("td", { class: "hint", colspan: COLUMNS.length + 2 }, inWords(error))];
  }
}

/**
 * Targets are asked one at a time, so that one visitor does not fill the server's queue.
 * @param {Request} asked
 * @param {AbortSignal} signal
 */
function comparison(asked, signal) {
  const requests = everyMachine().map((machine) => ({
    ...machine,
    ...portable(asked),
    ...withNewestProfile(machine),
  }));
  const names = requests.map((request) => [
    html("a", { href: linkTo(request) }, machineLabel(request)),
    entryOf(request).vector_bits,
  ]);
  const measures = COLUMNS.map((measure) =>
    MEASURES[measure].name.replace(/^./, (first) => first.toUpperCase()),
  );
  const grid = table(
    "Every target",
    ["Target", "Register bits", ...measures, "Status", "Instructions"],
    names,
  );
  const [rows, status] = [grid.querySelectorAll("tbody tr"), html("div")];
  let done = 0;
  const proceed = async () => {
    try {
      for (; done < requests.length && !signal.aborted; done++) {
        fill(status, waiting(`Asking ${machineLabel(requests[done])}…`));
        rows[done].append(...(await cellsOf(requests[done], signal)));
      }
      fill(status);
    } catch (error) {
      fill(status, failure(error, proceed));
    }
  };
  proceed();
  const note = `From ${sourcesWords(asked)}. Each row is the cached answer or a quick search’s; open it to search harder. Cycles are each target’s own, whatever its clock.`;
  return [html("p", { class: "hint" }, note), grid, status];
}

/** @param {Asking} asking */
function outcomeOf({ draft, signal, publish }) {
  return load(html("div", { class: "stack" }), async () => {
    const { request } = await chosenIn(draft);
    publish(compareLink(request));
    return comparison(request, signal);
  });
}

/**
 * @param {URLSearchParams} query
 * @param {AbortSignal} left
 */
export async function compareView(query, left) {
  const linked = requestIn(query);
  const subject = new Subject(
    draftOf(Object.keys(linked).length ? linked : EXAMPLE),
    outcomeOf,
    left,
  );
  const [shown, prompt] = [html("div"), unasked("Press Enter, or “Compare”, to ask every target.")];
  subject.watch(() => showOnly(shown, subject.outcome ?? prompt));
  const form = new AskForm(subject, "Compare", [...PORTABLE_FIELDS, "others"]);
  return [card("Ask", form.element), card("On every target", shown)];
}
