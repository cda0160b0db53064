// The request's fields other than the permutation itself, as form controls.

import { question, splitList } from "../address.js";
import { Problem } from "../api.js";
import { html } from "../dom.js";
import { targetFields, targetLabel, targetOf, withScalable } from "../targets.js";
import { labelled, offer } from "../widgets.js";
import { parametersText, readParameters } from "./parameters.js";

/** @import { Request, Target } from "../types.js" */

const LAYOUT_FIELDS = ["mask", "shape", "results"];

/** @param {string} placeholder */
function number(placeholder) {
  return html("input", { type: "number", min: 1, placeholder });
}

export class Settings {
  /** @param {Target[]} targets */
  constructor(targets) {
    this.targets = withScalable(targets);
    this.target = offer(html("select"), this.targets.map(targetLabel));
    this.others = html("input", { placeholder: '{"function_name": "flip"}', spellcheck: "false" });
    this.controls = {
      element: html("select"),
      carrier: html("select"),
      source_lanes: number("auto"),
      sources: number("1"),
      parameters: html("input", { placeholder: "n=0..15", spellcheck: "false" }),
      order: offer(html("select"), [
        ["", "as asked"],
        ["any", "any"],
        ["shared", "any, but shared"],
      ]),
      form: offer(html("select"), [
        ["", "flat, in registers"],
        ["loops", "loops over memory"],
      ]),
      result_carrier: html("select"),
      objective: offer(html("select"), [["", "ops"], "inline_cycles", "bytes"]),
      profile: html("select"),
      without: html("input", { placeholder: "shuffle:40, …", spellcheck: "false" }),
      max_vector_registers: number("any"),
      max_scalar_registers: number("any"),
    };
    const { controls } = this;
    this.main = html(
      "div",
      { class: "fields", oninput: () => this.#offerChoices() },
      labelled("Target", this.target),
      labelled("Element", controls.element),
      labelled("Carrier", controls.carrier),
      labelled("Lanes per source", controls.source_lanes),
      labelled("Sources", controls.sources),
    );
    const rarer = html(
      "div",
      { class: "fields wide" },
      labelled("Run-time parameters", controls.parameters),
      labelled("Lane order", controls.order),
      labelled("Form", controls.form),
      labelled("Minimize", controls.objective),
      labelled("Result carrier", controls.result_carrier),
      labelled("Profile", controls.profile),
      labelled("Without", controls.without),
      labelled("Most vector registers", controls.max_vector_registers),
      labelled("Most scalar registers", controls.max_scalar_registers),
      labelled("Other fields, as JSON", this.others),
    );
    this.more = html("details", {}, html("summary", {}, "More options"), rarer);
  }

  #chosen() {
    const target = targetOf(this.targets, targetFields(this.targets, this.target.value));
    const named = target.elements.find(({ name }) => name === this.controls.element.value);
    const bytes = target.elements.find(({ name }) => name === "i8");
    return { target, element: named ?? bytes ?? target.elements[0] };
  }

  /**
   * Each menu offers only what the choices before it allow.
   * @param {string} [elementName]
   */
  #offerChoices(elementName) {
    const { element, carrier, result_carrier, profile } = this.controls;
    const { elements, profiles } = this.#chosen().target;
    offer(
      element,
      elements.map(({ name }) => name),
      elementName,
    );
    const { carriers } = this.#chosen().element;
    offer(carrier, [["", carriers[0]], ...carriers.slice(1)]);
    offer(result_carrier, [["", "as the sources"], ...carriers]);
    const [usual, ...rest] = Object.keys(profiles);
    offer(profile, [["", usual], ...rest]);
  }

  /** The lanes in each source: those typed, or else one register's worth. */
  lanes() {
    return Number(this.controls.source_lanes.value) || this.#chosen().element.lanes;
  }

  /** @returns {Request} */
  read() {
    const filled = Object.entries(this.controls).filter(([, control]) => control.value);
    const fields = filled.map(([name, { type, value }]) => {
      if (name === "without") return [name, splitList(value)];
      if (name === "parameters") return [name, readParameters(value)];
      return [name, type === "number" ? Number(value) : value];
    });
    const target = targetFields(this.targets, this.target.value);
    return question({ ...target, ...Object.fromEntries(fields), ...this.#otherFields() });
  }

  #otherFields() {
    try {
      return JSON.parse(this.others.value.trim() || "{}");
    } catch (cause) {
      throw new Problem({ code: "invalid_request", field: "other fields", detail: `${cause}` });
    }
  }

  /** @param {Request} request */
  write(request) {
    const { target, vector_bits, scalable, ...fields } = /** @type {Record<string, any>} */ (
      request
    );
    fields.parameters = parametersText(request.parameters);
    this.target.value = targetLabel(targetOf(this.targets, request));
    this.#offerChoices(request.element);
    // The control holds only a count, so a list of sources goes with the other fields.
    const hasControl = (/** @type {string} */ name) =>
      name in this.controls && !(name === "sources" && Array.isArray(request.sources));
    for (const [name, control] of Object.entries(this.controls)) {
      control.value = hasControl(name) ? (fields[name] ?? "") : "";
      if (control instanceof HTMLSelectElement && control.selectedIndex < 0) {
        control.selectedIndex = 0;
      }
    }
    const others = Object.entries(fields).filter(
      ([name]) => !(hasControl(name) || LAYOUT_FIELDS.includes(name)),
    );
    this.others.value = others.length ? JSON.stringify(Object.fromEntries(others)) : "";
    // An option that changes the answer is never out of sight.
    const rarer = /** @type {NodeListOf<HTMLInputElement>} */ (
      this.more.querySelectorAll("input, select")
    );
    this.more.open ||= [...rarer].some((control) => control.value);
  }

  /**
   * The control that holds a field, such as `without[2]`. None holds the permutation.
   * @param {string} field
   * @returns {HTMLElement | undefined}
   */
  controlOf(field) {
    const [name] = field.split(/[.[]/);
    if (!name || LAYOUT_FIELDS.includes(name)) return undefined;
    if (["target", "vector_bits", "scalable"].includes(name)) return this.target;
    const control = Object.entries(this.controls).find(([known]) => known === name)?.[1];
    return control ?? (this.others.value ? this.others : undefined);
  }
}
