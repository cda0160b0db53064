// Draws registers as rows of cells, with wires between them.

import { svg } from "../dom.js";
import { clip } from "../widgets.js";
import { paint } from "./palette.js";

/** @import { Cell, Flow } from "./flow.js" */
/** @import { Place } from "../types.js" */

/**
 * @typedef {object} Row
 * @property {number} value
 * @property {Cell[]} cells
 * @property {string} title
 * @property {string} [note]
 */

export const GUTTER = 200;
export const LANES_WIDTH = 1088;
const CELL_HEIGHT = 22;
const MARGIN = 5;
const GLYPH_WIDTH = 0.62;

export class Rows {
  /**
   * @param {Flow} flow
   * @param {Row[]} rows
   * @param {{gap: number, label: string, gutter?: number, width?: number}} layout
   */
  constructor(flow, rows, { gap, label, gutter = GUTTER, width = LANES_WIDTH }) {
    this.flow = flow;
    this.gutter = gutter;
    this.byteWidth = width / flow.width;
    const top = (/** @type {number} */ index) => MARGIN + index * (CELL_HEIGHT + gap);
    this.tops = new Map(rows.map((row, index) => [row.value, top(index)]));
    this.wires = svg("g", { class: "wires" });
    this.traced = svg("g", { class: "traced" });
    /** @type {Map<Cell, SVGGElement>} */
    this.shapes = new Map();
    const height = top(rows.length) - gap + MARGIN;
    this.element = svg(
      "svg",
      { class: "rows", viewBox: `0 0 ${gutter + width + 2} ${height}`, "aria-label": label },
      this.wires,
      rows.map((row, index) => this.#row(row, top(index))),
      this.traced,
    );
    // With its shape known, a drawing that is off screen need not be laid out.
    this.element.style.aspectRatio = `${gutter + width + 2} / ${height}`;
  }

  /**
   * @param {Row} row
   * @param {number} top
   */
  #row({ cells, title, note = "" }, top) {
    const room = this.gutter / GLYPH_WIDTH;
    const caption = svg(
      "text",
      { class: "caption", y: note ? 9 : 15 },
      svg("title", {}, `${title} ${note}`),
      clip(title, Math.floor(room / 12)),
      svg("tspan", { x: 0, dy: 12 }, clip(note, Math.floor(room / 10))),
    );
    const shapes = cells.map((cell) => this.#cell(cell));
    return svg("g", { class: "register", transform: `translate(0 ${top})` }, caption, shapes);
  }

  /** @param {Cell} cell */
  #cell(cell) {
    const [x, width] = [this.#x(cell.byte), cell.width * this.byteWidth];
    const size = Math.min(12, 0.6 * width, (width - 1.5) / GLYPH_WIDTH / cell.label.length);
    const shape = svg(
      "g",
      { class: `cell ${cell.kind}${cell.used ? "" : " unused"}` },
      svg("rect", { x: x + 0.5, width: width - 1, height: CELL_HEIGHT, rx: 2 }),
      svg("text", { x: x + width / 2, y: CELL_HEIGHT / 2, "font-size": size }, cell.label),
    );
    this.shapes.set(cell, shape);
    return this.#paint(shape, cell);
  }

  /**
   * @template {SVGElement} T
   * @param {T} shape
   * @param {Cell} cell
   */
  #paint(shape, { lane }) {
    return lane === undefined ? shape : paint(shape, this.flow.ramp.get(lane) ?? 0);
  }

  /** @param {number} byte */
  #x(byte) {
    return this.gutter + byte * this.byteWidth;
  }

  /**
   * A curve between two runs of bytes, if both rows are drawn.
   * @param {Place} from
   * @param {Place} to
   * @param {number} width
   */
  #curve(from, to, width) {
    const [fromTop, toTop] = [this.tops.get(from.value), this.tops.get(to.value)];
    if (fromTop === undefined || toTop === undefined) return undefined;
    const [x0, x1] = [from, to].map(({ byte }) => this.#x(byte + width / 2));
    const [y0, y1] =
      fromTop < toTop ? [fromTop + CELL_HEIGHT, toTop] : [fromTop, toTop + CELL_HEIGHT];
    const bend = (y1 - y0) / 3;
    return svg("path", { d: `M${x0} ${y0}C${x0} ${y0 + bend} ${x1} ${y1 - bend} ${x1} ${y1}` });
  }

  /** Joins every cell that matters to the cell that it came from. */
  drawWires() {
    for (const cell of this.shapes.keys()) {
      const wire = cell.used && cell.from && this.#curve(cell.from, cell, cell.width);
      if (wire) this.wires.append(this.#paint(wire, cell));
    }
    return this;
  }

  /**
   * Marks the paths of some bytes, and dims the rest. No paths clears the marks.
   * @param {Place[][]} paths
   */
  showTrace(paths) {
    const visited = new Set(paths.flat().map(({ value, byte }) => `${value}:${byte}`));
    /** @type {(SVGElement | undefined)[]} */
    const curves = [];
    for (const [cell, shape] of this.shapes) {
      const isOnPath = visited.has(`${cell.value}:${cell.byte}`);
      shape.classList.toggle("on-path", isOnPath);
      if (isOnPath && cell.from) curves.push(this.#curve(cell.from, cell, cell.width));
    }
    this.traced.replaceChildren(...curves.flatMap((curve) => curve ?? []));
    this.element.classList.toggle("tracing", paths.length > 0);
  }
}

/**
 * The row of a value, titled by the step that makes it.
 * @param {Flow} flow
 * @param {number} value
 * @returns {Row}
 */
export function valueRow(flow, value) {
  const { values } = flow.routing;
  const { name, op, operands, constants } = values[value];
  const call = `${op} ${operands.map((operand) => values[operand].name).join(", ")}`;
  return {
    value,
    cells: flow.cells(value),
    title: op ? `${name} = ${call}` : name,
    note: constants,
  };
}

/**
 * One step by itself. Its operands lie on both sides of it, so that their wires do not cross.
 * @param {Flow} flow
 * @param {number} value
 */
export function stepRows(flow, value) {
  const operands = [...new Set(flow.routing.values[value].operands)];
  const order = operands.toSpliced(Math.ceil(operands.length / 2), 0, value);
  return order.map((index) => {
    const row = valueRow(flow, index);
    if (index === value) return row;
    return { ...row, cells: row.cells.map((cell) => ({ ...cell, from: undefined })) };
  });
}
