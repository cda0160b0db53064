// The one piece of state that says which request is on screen.
//
// The form shows the draft, and only edits change it. An outcome is made from one submitted draft,
// reads nothing else, and is on screen only while the draft still equals that one.

import { notes, remember } from "./history.js";

/** @import { Draft } from "./ask/draft.js" */

/**
 * What an outcome is made from.
 * @typedef {object} Asking
 * @property {Draft} draft
 * @property {boolean} isLinked Whether an address asked, and not the user.
 * @property {AbortSignal} signal Aborts once nobody can see the outcome again.
 * @property {(link: string) => void} publish Gives the request its address.
 */

/**
 * @param {Draft} one
 * @param {Draft} other
 */
function areEqual(one, other) {
  return Object.keys({ ...one, ...other }).every(
    (name) => (one[name] || "") === (other[name] || ""),
  );
}

/** @template Outcome */
export class Subject {
  #draft;
  #derive;
  #left;
  /** @type {{draft: Draft, outcome: Outcome, work: AbortController} | undefined} */
  #asked;
  /** @type {(() => void)[]} */
  #watchers = [];

  /**
   * @param {Draft} linked What the address says. The history's notes come before it.
   * @param {(asking: Asking) => Outcome} derive
   * @param {AbortSignal} left
   */
  constructor(linked, derive, left) {
    const { asked = linked, draft = asked } = notes();
    Object.assign(notes(), { asked, draft });
    this.#draft = draft;
    this.#derive = derive;
    this.#left = left;
    if (areEqual(asked, draft)) this.#ask(true);
  }

  get draft() {
    return this.#draft;
  }

  /** The outcome of the draft, if it has been submitted. */
  get outcome() {
    return this.#asked && areEqual(this.#asked.draft, this.#draft)
      ? this.#asked.outcome
      : undefined;
  }

  /** @param {() => void} render Runs now, and after each change. */
  watch(render) {
    this.#watchers.push(render);
    render();
  }

  /** @param {Draft} changes */
  edit(changes) {
    this.#draft = { ...this.#draft, ...changes };
    notes().draft = this.#draft;
    for (const render of this.#watchers) render();
  }

  submit() {
    this.#ask(false);
    for (const render of this.#watchers) render();
  }

  /** @param {boolean} isLinked */
  #ask(isLinked) {
    this.#asked?.work.abort();
    const [draft, work] = [this.#draft, new AbortController()];
    const signal = AbortSignal.any([work.signal, this.#left]);
    const publish = (/** @type {string} */ link) => {
      if (isLinked || signal.aborted) return;
      // Back leads to the request that was asked there, and not to the edits that made this one.
      notes().draft = notes().asked;
      remember(link, { asked: draft, draft: this.#draft });
    };
    this.#asked = { draft, work, outcome: this.#derive({ draft, isLinked, signal, publish }) };
  }
}
