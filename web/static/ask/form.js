// The form that asks for a permutation, and shows mistakes beside the field as they are typed.

import { Problem } from "../api.js";
import { fill, html } from "../dom.js";
import { ANY } from "../drawing/flow.js";
import { button, labelled } from "../widgets.js";
import { parametersText } from "./parameters.js";
import { presets } from "./presets.js";
import { Settings } from "./settings.js";
import { isShape, readText, SHAPE_FORMS, textOf } from "./text.js";
import { wiring } from "./wiring.js";

/** @import { Request, Target } from "../types.js" */
/** @import { Reading } from "./text.js" */

const TYPING_PAUSE_MS = 250;
const MOST_READINGS = 40;

function help() {
  return html(
    "details",
    {},
    html("summary", {}, "What can be typed"),
    html(
      "ul",
      { class: "hint" },
      html("li", {}, "A mask: 3,2,1,0. Write u or -1 for any value, and z or -2 for zero."),
      html("li", {}, `A shape over src0, src1, …: ${SHAPE_FORMS.join(", ")}.`),
      html(
        "li",
        {},
        "Run-time operands: rotate(src0, n), with n’s range under More options, or gather(src0, src1).",
      ),
      html("li", {}, "Several results: shapes or [masks], parted by semicolons."),
      html("li", {}, "Shuffles in LLVM IR, MLIR, Loom or Halide, or a request in JSON."),
    ),
  );
}

export class AskForm {
  #edition = 0;
  #timer = 0;
  /** @type {Partial<Request>} */
  #written = {};

  /**
   * @param {Target[]} targets
   * @param {string} action The label of the submit button.
   * @param {{onRequest: (request: Request) => void, onFailure: (problem: Problem) => void}} handlers
   */
  constructor(targets, action, { onRequest, onFailure }) {
    this.onRequest = onRequest;
    this.onFailure = onFailure;
    this.settings = new Settings(targets);
    this.text = html("textarea", {
      rows: 3,
      spellcheck: "false",
      autocapitalize: "off",
      oninput: () => this.#releaseLanes(),
      onkeydown: (/** @type {KeyboardEvent} */ event) => {
        if (event.key !== "Enter" || event.shiftKey) return;
        event.preventDefault();
        this.submit();
      },
    });
    this.mistake = html("p", { class: "mistake", id: "mistake", role: "alert" });
    this.readings = html("div", {
      class: "row",
      role: "group",
      "aria-label": "Permutations found",
    });
    this.board = html("div");
    this.wiring = html(
      "details",
      { ontoggle: () => this.#check() },
      html("summary", {}, "Wire lanes by clicking"),
      this.board,
    );
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      this.submit();
    };
    this.element = html(
      "form",
      { class: "stack", novalidate: true, onsubmit, oninput: () => this.#checkSoon() },
      this.settings.main,
      labelled("Mask, shape or a compiler’s line", this.text),
      this.readings,
      presets(
        () => this.settings.lanes(),
        (preset) => this.#usePreset(preset),
      ),
      html("div", { class: "extras" }, this.wiring, this.settings.more, help()),
      html("div", {}, html("button", { class: "primary" }, action)),
    );
  }

  /** @param {Request} request */
  write(request) {
    this.settings.write(request);
    this.text.value = textOf(request);
    this.#written = { ...request };
  }

  /** Lane counts and ranges that came with a shape would bend a mask that is typed over it. */
  #releaseLanes() {
    if (this.#written.mask || isShape(this.text.value) || !this.text.value.trim()) return;
    for (const name of /** @type {const} */ (["source_lanes", "sources"])) {
      const control = this.settings.controls[name];
      if (control.value === `${this.#written[name]}`) control.value = "";
    }
    if (this.#written.parameters) this.settings.controls.parameters.value = "";
    this.#written = {};
  }

  /** @param {Partial<Request>} preset */
  #usePreset({ source_lanes, sources, parameters, ...layout }) {
    this.settings.controls.source_lanes.value = `${source_lanes}`;
    this.settings.controls.sources.value = `${sources ?? ""}`;
    this.settings.controls.parameters.value = parametersText(parameters);
    this.text.value = textOf(layout);
    this.#written = { source_lanes, sources, parameters };
    this.submit();
  }

  async submit() {
    const readings = await this.#check(this.onFailure);
    if (readings) this.#choose(readings[0]);
  }

  /** @param {Reading} reading */
  #choose({ request }) {
    this.settings.write(request);
    this.onRequest(request);
  }

  #checkSoon() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#check(), TYPING_PAUSE_MS);
  }

  /**
   * Gives what the form asks, unless it has a mistake or was edited meanwhile.
   * @param {(problem: Problem) => void} [onFailure] For what is no mistake of the user's.
   */
  async #check(onFailure) {
    clearTimeout(this.#timer);
    const edition = ++this.#edition;
    /** @type {Reading[]} */
    let readings = [];
    let problem;
    try {
      readings = await readText(this.text.value, this.settings.read(), this.settings.lanes());
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      problem = error;
    }
    if (edition !== this.#edition) return undefined;
    this.showMistake(problem?.isCallers ? problem : undefined);
    this.#offer(readings);
    this.#rewire(readings[0]?.request);
    if (problem && !problem.isCallers) onFailure?.(problem);
    return problem ? undefined : readings;
  }

  /** @param {Problem} [problem] None clears the message. */
  showMistake(problem) {
    for (const control of this.element.querySelectorAll("[aria-invalid]")) {
      control.removeAttribute("aria-invalid");
      control.removeAttribute("aria-describedby");
    }
    fill(this.mistake, problem && `${problem}`);
    if (!problem) return;
    const control = this.settings.controlOf(problem.field) ?? this.text;
    control.ariaInvalid = "true";
    control.setAttribute("aria-describedby", this.mistake.id);
    (control.closest(".fields") ?? control).after(this.mistake);
    if (problem.message.includes("`parameters`")) this.settings.more.open = true;
    control.closest("details")?.setAttribute("open", "");
  }

  /** @param {Reading[]} readings */
  #offer(readings) {
    const choices = readings
      .slice(0, MOST_READINGS)
      .map((reading) => button(reading.label, () => this.#choose(reading)));
    const note = `This text holds ${readings.length} permutations:`;
    fill(this.readings, readings.length > 1 && [html("span", { class: "hint" }, note), ...choices]);
  }

  /** @param {Request} [request] */
  #rewire(request) {
    if (!this.wiring.open || this.board.contains(document.activeElement)) return;
    const lanes = request?.source_lanes ?? request?.mask?.length ?? this.settings.lanes();
    const mask = [...(request?.mask ?? Array(Math.min(lanes, 2 ** 16)).fill(ANY))];
    const onChange = () => {
      if (request) this.settings.write(request);
      this.text.value = mask.join(",");
      this.#checkSoon();
    };
    const sources = request?.sources ?? 1;
    const sourceLanes = Array.isArray(sources)
      ? sources.reduce((sum, source) => sum + source.lanes, 0)
      : lanes * sources;
    fill(this.board, wiring(mask, sourceLanes, onChange));
  }
}
