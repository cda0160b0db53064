// The form: it shows a subject's draft, edits it, and marks mistakes as they are typed.

import { Problem } from "../api.js";
import { fill, html } from "../dom.js";
import { ANY } from "../drawing/flow.js";
import { fieldOf, inWords, LABELS, LAYOUT_FIELDS } from "../labels.js";
import { onNewToken } from "../token.js";
import { labelled } from "../widgets.js";
import { controlsOf, lanesOf, settingsOf } from "./draft.js";
import { presets } from "./presets.js";
import { readingOf } from "./read.js";
import { readingList } from "./readings.js";
import { Settings } from "./settings.js";
import { impliedBy, SHAPE_FORMS } from "./text.js";
import { wiring } from "./wiring.js";

/** @import { Subject } from "../subject.js" */
/** @import { Request } from "../types.js" */
/** @import { Draft } from "./draft.js" */
/** @import { Reading } from "./read.js" */

const TYPING_PAUSE_MS = 250;

function help() {
  const hints = [
    "A mask: 3,2,1,0. Write u or -1 for any value, and z or -2 for zero.",
    `A shape over src0, src1, …: ${SHAPE_FORMS.join(", ")}.`,
    "Run-time operands: rotate(src0, n), with n’s range under More options, or gather(src0, src1).",
    "Several results: shapes or [masks], parted by semicolons.",
    "Shuffles in LLVM IR, MLIR, Loom or Halide, or a request in JSON.",
  ];
  const list = html(
    "ul",
    { class: "hint" },
    hints.map((hint) => html("li", {}, hint)),
  );
  return html("details", {}, html("summary", {}, "What can be typed"), list);
}

/**
 * The controls that a pasted text overrules, with its values.
 * @param {Draft} draft
 * @param {Reading} reading
 * @returns {Draft}
 */
function statedIn(draft, { language, chosen }) {
  if (!language || !chosen.request) return {};
  const [asked, read] = [settingsOf(draft), chosen.request].map(controlsOf);
  const names = Object.keys(LABELS).filter(
    (name) => name !== "others" && asked[name] !== read[name],
  );
  return Object.fromEntries(names.map((name) => [name, read[name]]));
}

export class AskForm {
  #subject;
  #settings;
  #timer = 0;
  /** @type {Draft} */
  #stated = {};
  #text = html("textarea", { rows: 3, spellcheck: "false", autocapitalize: "off" });
  #fuse = html("input", { type: "checkbox" });
  #fusing = html(
    "label",
    { class: "row", hidden: true },
    this.#fuse,
    "Join operations that only move lanes into regions",
  );
  #mistake = html("p", { class: "mistake", id: "mistake", role: "alert" });
  #readings = html("div", { class: "stack", role: "group", "aria-label": "Permutations found" });
  #board = html("div");
  #wiring = html("details", {}, html("summary", {}, "Wire lanes by clicking"), this.#board);

  /**
   * @param {Subject<unknown>} subject
   * @param {string} action The label of the submit button.
   * @param {string[]} fields Those to have controls for.
   */
  constructor(subject, action, fields = Object.keys(LABELS)) {
    this.#subject = subject;
    this.#settings = new Settings(fields, subject);
    const submit = (/** @type {Event} */ event) => {
      event.preventDefault();
      subject.submit();
    };
    this.#text.addEventListener("input", () => subject.edit({ text: this.#text.value }));
    this.#text.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.shiftKey) submit(event);
    });
    this.#fuse.addEventListener("input", () =>
      subject.edit({ fuse: this.#fuse.checked ? "yes" : "" }),
    );
    this.#wiring.addEventListener("toggle", () => this.#check());
    this.element = html(
      "form",
      { class: "stack", novalidate: true, onsubmit: submit },
      this.#settings.main,
      labelled("Mask, shape or a compiler’s line", this.#text),
      this.#fusing,
      this.#readings,
      presets(
        () => lanesOf(subject.draft),
        (text) => this.#usePreset(text),
      ),
      html("div", { class: "extras" }, this.#wiring, this.#settings.more, help()),
      html("div", {}, html("button", { class: "primary" }, action)),
    );
    onNewToken(this.element, () => this.#check());
    subject.watch(() => this.#show());
  }

  #show() {
    const { draft, outcome } = this.#subject;
    if (this.#text.value !== draft.text) this.#text.value = draft.text;
    this.#fuse.checked = Boolean(draft.fuse);
    this.#settings.show(draft, this.#stated);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#check(), outcome ? 0 : TYPING_PAUSE_MS);
  }

  /**
   * A preset keeps the counts that were typed, unless it cannot be asked with them.
   * @param {string} text
   */
  #usePreset(text) {
    const { draft } = this.#subject;
    const needed = impliedBy({ ...draft, text, source_lanes: "" }, lanesOf(draft));
    this.#subject.edit({
      text,
      wired: "",
      ...(needed.source_lanes !== lanesOf(draft) && { source_lanes: "" }),
      ...(Number(draft.sources) < Number(needed.sources) && { sources: "" }),
    });
    this.#subject.submit();
  }

  async #check() {
    const { draft } = this.#subject;
    const result = await readingOf(draft).catch((error) => {
      if (error instanceof Problem) return error;
      throw error;
    });
    if (draft !== this.#subject.draft) return;
    const reading = result instanceof Problem ? undefined : result;
    const problem = result instanceof Problem ? result : result.chosen.problem;
    this.#stated = reading ? statedIn(draft, reading) : {};
    this.#settings.show(draft, this.#stated);
    this.#showMistake(problem?.isCallers ? problem : undefined);
    this.#fusing.hidden = !draft.fuse && [undefined, "json"].includes(reading?.language);
    this.#list(reading);
    this.#rewire(reading?.chosen.request);
  }

  /** @param {Problem} [problem] None clears the message. */
  #showMistake(problem) {
    for (const control of this.element.querySelectorAll("[aria-invalid]")) {
      control.removeAttribute("aria-invalid");
      control.removeAttribute("aria-describedby");
    }
    fill(this.#mistake, problem && inWords(problem));
    if (!problem) return;
    const [field, { controls }] = [fieldOf(problem.field), this.#settings];
    const isOther = this.#subject.draft.others && !LAYOUT_FIELDS.includes(field);
    const control = controls.get(controls.has(field) || !isOther ? field : "others") ?? this.#text;
    control.ariaInvalid = "true";
    control.setAttribute("aria-describedby", this.#mistake.id);
    (control.closest(".fields") ?? control).after(this.#mistake);
    control.closest("details")?.setAttribute("open", "");
  }

  /** @param {Reading} [reading] */
  #list(reading) {
    const choose = (/** @type {string} */ choice) => {
      this.#subject.edit({ choice });
      this.#subject.submit();
    };
    const hadFocus = this.#readings.contains(document.activeElement);
    fill(this.#readings, reading && readingList(reading, choose));
    const chosen = this.#readings.querySelector('[aria-pressed="true"]');
    if (hadFocus && chosen instanceof HTMLElement) chosen.focus();
  }

  /** @param {Request} [request] */
  #rewire(request) {
    if (!this.#wiring.open || this.#board.contains(document.activeElement)) return;
    const { draft } = this.#subject;
    const lanes = request?.source_lanes ?? request?.mask?.length ?? lanesOf(draft);
    const sources = request?.sources ?? (Number(draft.sources) || 1);
    const mask = [...(request?.mask ?? Array(Math.min(lanes, 2 ** 16)).fill(ANY))];
    const isList = Array.isArray(sources);
    const wired = JSON.stringify({
      lanes: mask.length,
      source_lanes: isList || lanes === mask.length ? undefined : lanes,
      sources: sources === 1 ? undefined : sources,
    });
    // The mask takes the place of any pasted text, so the form takes over what that stated.
    const { source_lanes: _, sources: __, ...stated } = this.#stated;
    const onChange = () => {
      this.#stated = {};
      this.#subject.edit({ ...stated, text: mask.join(","), wired });
    };
    const all = isList ? sources.reduce((sum, source) => sum + source.lanes, 0) : lanes * sources;
    fill(this.#board, wiring(mask, all, onChange));
  }
}
