// The main view: ask for a permutation, watch the search, and see the answer.

import { linkTo, remember } from "../address.js";
import { anatomy, candidates } from "../answer/anatomy.js";
import { take } from "../answer/take.js";
import { inUnits, verdict } from "../answer/verdict.js";
import { lookUp, Problem, search } from "../api.js";
import { AskForm } from "../ask/form.js";
import { fill, html } from "../dom.js";
import { allowed, loadTargets, targetOf } from "../targets.js";
import { button, card, failure, waiting } from "../widgets.js";
import { checkLink } from "./check.js";

/** @import { Answer, Progress, Request, Target } from "../types.js" */

/** @type {Request} */
const EXAMPLE = { target: "aie2p", element: "i16", shape: "reverse(src0)", source_lanes: 32 };

const STORE_PAUSES_MS = [100, 300, 1000, 3000];

class SolveView {
  #search = new AbortController();

  /** @param {Target[]} targets */
  constructor(targets) {
    this.targets = targets;
    this.form = new AskForm(targets, "Find a program", {
      onRequest: (request) => {
        remember(linkTo(request));
        fill(this.welcome);
        this.ask(request, allowed("standard"));
      },
      onFailure: (problem) => {
        this.#clear();
        this.#fail(problem, () => this.form.submit());
      },
    });
    this.welcome = html("p", { class: "welcome" });
    this.verdict = html("div", { class: "stack" });
    this.activity = html("div", { class: "stack" });
    this.details = html("div", { class: "stack details" });
    const cards = [card("Ask", this.form.element), card("Answer", this.verdict, this.activity)];
    this.elements = [this.welcome, html("div", { class: "columns" }, cards), this.details];
  }

  stop() {
    this.#search.abort();
  }

  #restart() {
    this.stop();
    this.#search = new AbortController();
    return this.#search.signal;
  }

  /** What is on show belongs to the last request, and must not pass for a new one's answer. */
  #clear() {
    this.stop();
    for (const part of [this.verdict, this.details]) fill(part);
  }

  /**
   * @param {Request} request
   * @param {string} effort
   */
  ask(request, effort) {
    this.#clear();
    this.#run(request, effort);
  }

  /**
   * @param {Request} request
   * @param {string} effort
   */
  async #run(request, effort) {
    const signal = this.#restart();
    const onProgress = this.#showSearching(request, effort);
    try {
      const cached = await lookUp(request);
      // With a free order, the cache may happen to hold only a poor one.
      const isSettled = effort === "quick" && !request.order;
      const suffices = cached && (isSettled || cached.status === "optimal");
      const answer = suffices ? cached : await search({ ...request, effort }, onProgress, signal);
      if (!signal.aborted) this.#show(answer, request, effort);
    } catch (error) {
      if (!signal.aborted) this.#fail(error, () => this.#run(request, effort));
    }
  }

  /**
   * @param {Request} request
   * @param {string} effort
   */
  #showSearching(request, effort) {
    const status = waiting(`Running a ${effort} search…`);
    let best = Infinity;
    const cancel = () => this.#cancel(request, best);
    this.#setActivity(html("div", { class: "row" }, status, button("Cancel", cancel)));
    return (/** @type {Progress} */ { cost, lower_bound }) => {
      best = cost;
      fill(status, `Searching: best so far ${inUnits(cost, request)}, at least ${lower_bound}`);
    };
  }

  /**
   * The server proves and stores what a cancelled search had found, which takes it a moment.
   * @param {Request} request
   * @param {number} best The last cost that the search reported.
   */
  async #cancel(request, best) {
    const signal = this.#restart();
    const again = button("Search again", () => this.#run(request, allowed("thorough")));
    this.#setActivity(html("div", { class: "row" }, again, "The search was cancelled."));
    for (const pause of STORE_PAUSES_MS) {
      await new Promise((resolve) => setTimeout(resolve, pause));
      const stored = await lookUp(request).catch(() => undefined);
      if (signal.aborted) return;
      if (stored && stored.cost[request.objective ?? "ops"] <= best)
        return this.#show(stored, request, "quick");
    }
  }

  /**
   * The keyboard's place passes from Search harder to Cancel, and back.
   * @param {Node | false} content
   */
  #setActivity(content) {
    const hadFocus = this.activity.contains(document.activeElement);
    fill(this.activity, content);
    if (hadFocus) this.activity.querySelector("button")?.focus();
  }

  /**
   * @param {unknown} error
   * @param {() => unknown} retry
   */
  #fail(error, retry) {
    if (error instanceof Problem && error.isCallers && error.field) this.form.showMistake(error);
    this.#setActivity(failure(error, retry));
  }

  /**
   * @param {Answer} answer
   * @param {Request} request
   * @param {string} effort
   */
  #show(answer, request, effort) {
    fill(this.verdict, verdict(answer, request));
    this.#setActivity(answer.status !== "optimal" && this.#harder(answer, request));

    const { drawing, schedule } = anatomy(answer, request);
    const { formats } = targetOf(this.targets, request);
    const check = !answer.loops && !answer.tiles && checkLink(candidates(answer, request)[0]);
    const code = card(
      "Take it",
      take(answer, { ...request, effort }, formats),
      check && html("a", { href: check }, "Edit this program and check it"),
    );
    const pair = html("div", { class: "columns" }, code, schedule);
    fill(this.details, drawing, pair);
  }

  /**
   * @param {Answer} answer
   * @param {Request} request
   */
  #harder({ effort }, request) {
    const most = allowed("thorough");
    if (effort === most || effort === "thorough") {
      return html("p", { class: "hint" }, `A ${effort} search found nothing cheaper than this.`);
    }
    return html(
      "div",
      { class: "row" },
      button("Search harder", () => this.#run(request, most), { class: "primary" }),
      html("span", { class: "hint" }, "It can take a minute or more, and can be cancelled."),
    );
  }
}

/**
 * @param {Request} linked The request in the address.
 * @param {AbortSignal} left
 */
export async function solveView(linked, left) {
  const view = new SolveView(await loadTargets());
  const isFirstVisit = Object.keys(linked).length === 0;
  const request = isFirstVisit ? EXAMPLE : linked;
  if (isFirstVisit) {
    fill(
      view.welcome,
      html("strong", {}, "Say which lanes go where, and get a short, proven instruction sequence."),
      " This example reverses 32 lanes of 16 bits.",
    );
  }
  view.form.write(request);
  left.addEventListener("abort", () => view.stop());
  view.ask(request, "quick");
  return view.elements;
}
