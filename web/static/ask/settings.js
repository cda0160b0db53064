// The controls for a request's fields, other than the permutation itself.

import { html } from "../dom.js";
import { LABELS } from "../labels.js";
import { labelled, offer } from "../widgets.js";
import { controlText, fitted, lanesOf, menusOf } from "./draft.js";
import { impliedBy } from "./text.js";

/** @import { Draft } from "./draft.js" */

const MAIN = ["target", "cpu", "vector_bits", "element", "carrier", "source_lanes", "sources"];

/** @type {Record<string, string>} The other fields are menus. */
const PLACEHOLDERS = {
  source_lanes: "auto",
  sources: "1",
  parameters: "n=0..15",
  without: "shuffle:40, …",
  max_vector_registers: "any",
  max_scalar_registers: "any",
  others: '{"function_name": "flip"}',
};

/** These are shown only for a target that gives a choice. */
const OCCASIONAL = ["cpu", "vector_bits"];

export class Settings {
  /**
   * @param {string[]} names The fields to have controls for.
   * @param {{draft: Draft, edit: (changes: Draft) => void}} subject
   */
  constructor(names, subject) {
    const control = (/** @type {string} */ name) => {
      const isMenu = !(name in PLACEHOLDERS);
      const element = isMenu ? html("select") : html("input", { spellcheck: "false" });
      element.addEventListener("input", () => {
        const change = { [name]: element.value };
        subject.edit(isMenu ? fitted({ ...subject.draft, ...change }) : change);
      });
      return element;
    };
    this.controls = new Map(names.map((name) => [name, control(name)]));
    const fields = (/** @type {boolean} */ isMain) =>
      [...this.controls]
        .filter(([name]) => MAIN.includes(name) === isMain)
        .map(([name, element]) => labelled(LABELS[name], element));
    this.main = html("div", { class: "fields" }, fields(true));
    const rarer = html("div", { class: "fields wide" }, fields(false));
    this.more = html("details", {}, html("summary", {}, "More options"), rarer);
  }

  /**
   * @param {Draft} draft
   * @param {Draft} stated The values that a pasted text overrules.
   */
  show(draft, stated = {}) {
    const shown = { ...draft, ...stated };
    const menus = menusOf(shown);
    /** @type {Record<string, unknown>} */
    const implied = impliedBy(draft, lanesOf(draft));
    for (const [name, control] of this.controls) {
      const value = shown[name];
      if (control instanceof HTMLSelectElement) {
        const isOffered = menus[name].some(([offered]) => offered === value);
        offer(control, isOffered ? menus[name] : [...menus[name], value], value);
        const isMoot = OCCASIONAL.includes(name) && control.length < 2;
        control.parentElement?.toggleAttribute("hidden", isMoot);
      } else {
        control.placeholder = controlText(name, implied[name]) || PLACEHOLDERS[name];
        if (control.value !== value) control.value = value;
      }
      control.disabled = name in stated;
      control.title = name in stated ? "The pasted text states this." : "";
      // An option that changes the answer is never out of sight.
      if (value && !MAIN.includes(name)) this.more.open = true;
    }
  }
}
