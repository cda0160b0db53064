// The drawing of a whole program: stepping through it, and tracing a result lane back.

import { fill, html, moveWithArrows } from "../dom.js";
import { button, count } from "../widgets.js";
import { ANY, Flow, ZERO } from "./flow.js";
import { GUTTER, LANES_WIDTH, Rows, stepRows, valueRow } from "./rows.js";

/** @import { Cell } from "./flow.js" */
/** @import { Row } from "./rows.js" */
/** @import { Routing } from "../types.js" */

/** @typedef {{result?: number, lane?: number}} Wrong The lane to mark, if this case has one. */

/** With more rows than this, wires for every lane are a tangle; they are kept for single steps. */
const MOST_WIRED_ROWS = 9;
const HINT = "Hover or focus a result lane to trace it back; the arrow keys move along.";

const LEGEND = [
  ["lane", "7", "source lane"],
  ["lane", "7b", "part of one, from byte b"],
  ["lane unused", "7", "not used"],
  ["zero", "Z", "zero"],
  ["constant", "#7", "constant byte"],
  ["unknown", "", "any value"],
];

/**
 * The lanes that were asked for, a row for each result register.
 * @param {Routing} routing
 * @param {boolean} isWrong If so, they are not what the result holds.
 * @returns {Row[]}
 */
function resultRows({ results, values, lane_bytes }, isWrong) {
  return results.map(({ result, first_lane, value, lanes }) => {
    /** @type {Cell[]} */
    const cells = lanes.map((lane, index) => {
      const cell = { value, byte: index * lane_bytes, width: lane_bytes, used: true };
      if (lane === ANY) return { ...cell, kind: "unknown", label: "" };
      if (lane === ZERO) return { ...cell, kind: "zero", label: "Z" };
      return { ...cell, kind: "lane", lane, label: `${lane}` };
    });
    const name = results.some((other) => other.result > 0) ? `result ${result}` : "result";
    const note = `lanes ${first_lane}–${first_lane + lanes.length - 1}`;
    return {
      value,
      cells,
      title: isWrong ? `wanted in ${name}` : `${name} = ${values[value].name}`,
      note,
    };
  });
}

const LEAST_CELL_WIDTH = 16;
const NARROW_GUTTER = 130;
const PAGE_MARGINS = 56;

/**
 * In a narrow window, cells shrink as far as their labels allow, and then the drawing scrolls.
 * @param {Flow} flow
 */
function layoutFor(flow) {
  const room = document.documentElement.clientWidth - PAGE_MARGINS;
  const gutter = room < 3 * GUTTER ? NARROW_GUTTER : GUTTER;
  const cells = flow.routing.values.flatMap((_, value) => flow.cells(value));
  const finest = cells.reduce((least, { width }) => Math.min(least, width), flow.width);
  const least = (flow.width / finest) * LEAST_CELL_WIDTH;
  return { gutter, width: Math.min(Math.max(room - gutter, least), LANES_WIDTH) };
}

/**
 * Scrolls a drawing to its wrong lane, once it is on screen.
 * @param {HTMLElement} sheet
 */
function revealWrongLane(sheet) {
  const lane = sheet.querySelector(".wrong");
  if (!lane) return;
  new ResizeObserver(() => {
    const [cell, frame] = [lane, sheet].map((element) => element.getBoundingClientRect());
    sheet.scrollBy(
      cell.x - frame.x - frame.width / 2,
      Math.max(cell.bottom + cell.height - frame.bottom, 0),
    );
  }).observe(sheet);
}

export class Drawing {
  /**
   * @param {Routing} routing
   * @param {Wrong} [wrong] For a refuted program.
   */
  constructor(routing, wrong) {
    this.flow = new Flow(routing);
    this.layout = layoutFor(this.flow);
    this.steps = routing.values.flatMap((value, index) => (value.op ? [index] : []));
    this.position = 0;
    this.stage = html("div", { class: "stage" });
    this.where = html("span", { class: "where", role: "status" });
    this.story = html("p", { class: "story", "aria-live": "polite" }, HINT);
    /** @type {HTMLInputElement} */
    this.slider = html("input", {
      type: "range",
      max: this.steps.length,
      "aria-label": "Step",
      oninput: () => this.#show(this.slider.valueAsNumber),
    });
    this.program = this.#show(0);
    this.rest = () => {
      this.program.showTrace([]);
      fill(this.story, HINT);
    };
    const results = html("div", { class: "results" }, this.#results(wrong));
    const sheet = html("div", { class: "sheet" }, html("div", {}, this.stage, results));
    sheet.style.setProperty(
      "--least-width",
      `${0.85 * (this.layout.gutter + this.layout.width)}px`,
    );
    revealWrongLane(sheet);
    this.element = html("div", { class: "stack" }, this.#toolbar(), sheet, this.story);
    this.rest();
  }

  #toolbar() {
    const keys = LEGEND.map(([kind, sample, meaning]) =>
      html("li", {}, html("span", { class: `key ${kind}` }, sample), meaning),
    );
    return html(
      "div",
      { class: "row" },
      button("←", () => this.#show(this.position - 1), { "aria-label": "Step back" }),
      this.slider,
      button("→", () => this.#show(this.position + 1), { "aria-label": "Step forward" }),
      this.where,
      html("ul", { class: "legend" }, keys),
    );
  }

  /**
   * Shows one step, counted from 1, or the whole program for 0. Either end leads back to 0.
   * @param {number} position
   * @returns {Rows}
   */
  #show(position) {
    const positions = this.steps.length + 1;
    this.position = (position + positions) % positions;
    this.slider.value = `${this.position}`;
    const label = this.position
      ? `Step ${this.position} of ${this.steps.length}`
      : `Whole program, ${count(this.steps.length, "step")}`;
    const rows = this.position
      ? stepRows(this.flow, this.steps[this.position - 1])
      : this.flow.routing.values.map((_, value) => valueRow(this.flow, value));
    const isWired = rows.length <= MOST_WIRED_ROWS;
    const gap = isWired ? Math.min(280 / rows.length, 80) : 9;
    this.program = new Rows(this.flow, rows, { ...this.layout, gap, label });
    if (isWired) this.program.drawWires();
    fill(this.where, label);
    fill(this.stage, this.program.element);
    return this.program;
  }

  /** @param {Wrong} [wrong] */
  #results(wrong) {
    const { routing } = this.flow;
    const rows = resultRows(routing, Boolean(wrong));
    const held = resultRows(routing, false).map((row) => ({
      ...row,
      cells: this.flow.cells(row.value),
      note: "what it holds",
    }));
    const shown = wrong ? rows.flatMap((row, register) => [held[register], row]) : rows;
    const drawn = new Rows(this.flow, shown, { ...this.layout, gap: 6, label: "Result lanes" });
    const shapeOf = (/** @type {Cell} */ cell) =>
      /** @type {SVGGElement} */ (drawn.shapes.get(cell));
    rows.forEach(({ cells }, register) => {
      const { result, first_lane } = routing.results[register];
      cells.forEach((cell, index) => {
        const shape = shapeOf(cell);
        const lane = first_lane + index;
        const trace = () => this.#trace(cell, lane);
        shape.role = "img";
        shape.ariaLabel = `Result lane ${lane}`;
        for (const type of ["pointerenter", "focus"]) shape.addEventListener(type, trace);
        for (const type of ["pointerleave", "blur"])
          shape.addEventListener(type, () => this.rest());
        if (wrong?.result === result && wrong.lane === lane) {
          shape.classList.add("wrong");
          const parts = held[register].cells.filter(({ byte }) => this.flow.laneOf(byte) === index);
          for (const part of parts) shapeOf(part).classList.add("amiss");
          this.rest = trace;
        }
      });
    });
    moveWithArrows(rows.flatMap(({ cells }) => cells.map(shapeOf)));
    return drawn.element;
  }

  /**
   * @param {Cell} cell
   * @param {number} lane
   */
  #trace({ value, byte, width, kind }, lane) {
    if (kind === "unknown") {
      this.program.showTrace([]);
      return fill(this.story, `Result lane ${lane} may hold any value.`);
    }
    const paths = Array.from({ length: width }, (_, offset) =>
      this.flow.trace({ value, byte: byte + offset }),
    );
    this.program.showTrace(paths);
    const { values } = this.flow.routing;
    const stops = paths[0].map((at) => `${values[at.value].name}[${this.flow.laneOf(at.byte)}]`);
    const { source, constant } = values[value].bytes[byte];
    const other = constant === undefined ? "an unknown value" : `the constant ${constant}`;
    const content = source === undefined ? other : `source lane ${this.flow.laneOf(source)}`;
    return fill(this.story, `Result lane ${lane} holds ${content}: ${stops.join(" ← ")}`);
  }
}
