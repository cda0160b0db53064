// The main view: ask for a permutation, watch the search, and see the answer.

import { requestIn } from "../address.js";
import { Solution } from "../answer/solution.js";
import { draftOf } from "../ask/draft.js";
import { AskForm } from "../ask/form.js";
import { html, showOnly } from "../dom.js";
import { Subject } from "../subject.js";
import { withNewestProfile } from "../targets.js";
import { card, unasked } from "../widgets.js";

const EXAMPLE = { target: "aie2p", element: "i16", shape: "reverse(src0)" };

/**
 * @param {URLSearchParams} query
 * @param {AbortSignal} left
 */
export async function solveView(query, left) {
  const linked = requestIn(query);
  const isFirstVisit = Object.keys(linked).length === 0;
  const first = draftOf(isFirstVisit ? { ...EXAMPLE, ...withNewestProfile(EXAMPLE) } : linked);
  const subject = new Subject(first, (asking) => new Solution(asking), left);
  const example = isFirstVisit && subject.outcome;

  const aside = html("span", {}, " This example reverses 32 lanes of 16 bits.");
  const motto = html(
    "strong",
    {},
    "Say which lanes go where, and get a short, proven instruction sequence.",
  );
  const [summary, details] = [html("div"), html("div")];
  const prompt = unasked("Press Enter, or “Find a program”, to answer this request.");
  subject.watch(() => {
    const { outcome } = subject;
    // It keeps its room, so that the form does not move under the user's hands.
    aside.style.visibility = outcome === example ? "" : "hidden";
    showOnly(summary, outcome?.summary ?? prompt);
    showOnly(details, outcome?.details);
  });
  const cards = [
    card("Ask", new AskForm(subject, "Find a program").element),
    card("Answer", summary),
  ];
  return [
    isFirstVisit && html("p", { class: "welcome" }, motto, aside),
    html("div", { class: "columns" }, cards),
    details,
  ];
}
