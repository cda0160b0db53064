// The outcome of one request: its search, and the one answer from which every part is drawn.

import { linkTo } from "../address.js";
import { lookUp, search } from "../api.js";
import { chosenIn } from "../ask/read.js";
import { fill, html } from "../dom.js";
import { allowed, entryOf } from "../targets.js";
import { button, card, failure, waiting } from "../widgets.js";
import { anatomy, candidates } from "./anatomy.js";
import { checkLink, compareLink } from "./links.js";
import { take } from "./take.js";
import { inUnits, objectiveOf, scaled } from "./units.js";
import { verdict } from "./verdict.js";

/** @import { Item } from "../ask/read.js" */
/** @import { Asking } from "../subject.js" */
/** @import { Answer, Progress, Request } from "../types.js" */

const STORE_PAUSES_MS = [100, 300, 1000, 3000];

export class Solution {
  #verdict = html("div", { class: "stack" });
  #activity = html("div", { class: "stack" });
  summary = html("div", { class: "stack" }, this.#verdict, this.#activity);
  details = html("div", { class: "stack" });
  #asking;
  #search = new AbortController();
  /** @type {Answer | undefined} */
  #answer;
  /** @type {Item | undefined} */
  #item;

  /** @param {Asking} asking */
  constructor(asking) {
    this.#asking = asking;
    this.#start();
  }

  async #start() {
    const { draft, isLinked, publish } = this.#asking;
    this.#setActivity(waiting("Reading…"));
    try {
      const item = await chosenIn(draft);
      this.#item = item;
      publish(linkTo(item.request));
      this.#run(item.request, isLinked ? "quick" : allowed("standard"));
    } catch (error) {
      this.#setActivity(failure(error, () => this.#start()));
    }
  }

  #restart() {
    this.#search.abort();
    this.#search = new AbortController();
    return AbortSignal.any([this.#search.signal, this.#asking.signal]);
  }

  /**
   * @param {Request} request
   * @param {string} effort
   */
  async #run(request, effort) {
    const signal = this.#restart();
    if (signal.aborted) return;
    const onProgress = this.#showSearching(request, effort);
    try {
      const cached = await lookUp(request);
      // With a free order, the cache may happen to hold only a poor one.
      const isSettled = effort === "quick" && !request.order;
      const suffices = cached && (isSettled || cached.status === "optimal");
      const answer = suffices ? cached : await search({ ...request, effort }, onProgress, signal);
      if (!signal.aborted) this.#finish(answer, request, effort);
    } catch (error) {
      if (!signal.aborted) this.#setActivity(failure(error, () => this.#run(request, effort)));
    }
  }

  /**
   * @param {Request} request
   * @param {string} effort
   */
  #showSearching(request, effort) {
    const [status, objective] = [waiting(`Running a ${effort} search…`), objectiveOf(request)];
    // A search starts afresh, but what is on screen is already known.
    let best = this.#answer?.cost[objective] ?? Infinity;
    let least = this.#answer?.lower_bound ?? 0;
    const cancel = () => this.#cancel(request, best);
    this.#setActivity(html("div", { class: "row" }, status, button("Cancel", cancel)));
    return (/** @type {Progress} */ { cost, lower_bound }) => {
      [best, least] = [Math.min(best, cost), Math.max(least, lower_bound)];
      const figures = `${inUnits(best, objective)}, at least ${scaled(least, objective)}`;
      fill(status, `Searching: best so far ${figures}`);
    };
  }

  /**
   * The server proves and stores what a cancelled search had found, which takes it a moment.
   * @param {Request} request
   * @param {number} best The lowest cost that is known.
   */
  async #cancel(request, best) {
    const signal = this.#restart();
    const again = button("Search again", () => this.#run(request, allowed("thorough")));
    this.#setActivity(html("div", { class: "row" }, again, "The search was cancelled."));
    for (const pause of STORE_PAUSES_MS) {
      await new Promise((resolve) => setTimeout(resolve, pause));
      const stored = await lookUp(request).catch(() => undefined);
      if (signal.aborted) return;
      if (stored && stored.cost[objectiveOf(request)] <= best)
        return this.#finish(stored, request, "quick");
    }
  }

  /**
   * The keyboard's place passes from Search harder to Cancel, and back.
   * @param {Node | false} content
   */
  #setActivity(content) {
    const hadFocus = this.#activity.contains(document.activeElement);
    fill(this.#activity, content);
    if (hadFocus) this.#activity.querySelector("button")?.focus();
  }

  /**
   * @param {Answer} answer
   * @param {Request} request
   * @param {string} effort
   */
  #finish(answer, request, effort) {
    this.#answer = answer;
    fill(this.#verdict, verdict(answer, request, this.#item));
    this.#setActivity(answer.status !== "optimal" && this.#harder(answer, request));

    const onNewer = (/** @type {Answer} */ newer) => {
      if (this.#answer !== answer) return;
      this.#restart();
      this.#finish(newer, request, effort);
      const note =
        "The answer changed after this page first showed it. All of it is now the new one.";
      this.#verdict.append(html("p", { class: "doubt", role: "status" }, note));
    };
    const { drawing, schedule } = anatomy(answer, request);
    const check = !answer.loops && !answer.tiles && checkLink(candidates(answer, request)[0]);
    const links = html(
      "div",
      { class: "row links" },
      check && html("a", { href: check }, "Edit this program and check it"),
      !request.scalable && html("a", { href: compareLink(request) }, "See it on every target"),
    );
    const tabs = take(answer, { ...request, effort }, entryOf(request).formats, onNewer);
    const pair = html("div", { class: "columns" }, card("Take it", tabs, links), schedule);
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
