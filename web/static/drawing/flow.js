// Reads a routing: which bytes matter, how they group into cells, and where each has been.

/** @import { Place, Routing } from "../types.js" */

/**
 * A run of bytes that moves as one: a lane, or a part of one where a step has split it.
 * @typedef {object} Cell
 * @property {number} value
 * @property {number} byte
 * @property {number} width
 * @property {"lane" | "zero" | "constant" | "unknown"} kind
 * @property {boolean} used Whether the result depends on it.
 * @property {string} label
 * @property {number} [lane] The source lane that it holds.
 * @property {Place} [from]
 */

export const ANY = -1;
export const ZERO = -2;

export class Flow {
  /** @param {Routing} routing */
  constructor(routing) {
    this.routing = routing;
    this.used = routing.values.map((value) => value.bytes.map(() => false));
    for (const { value, lanes } of routing.results) {
      const cared = (/** @type {number} */ byte) => lanes[this.laneOf(byte)] ?? ANY;
      this.used[value] = this.used[value].map((used, byte) => used || cared(byte) !== ANY);
    }
    for (const [index, value] of [...routing.values.entries()].reverse()) {
      value.bytes.forEach(({ from }, byte) => {
        if (from && this.used[index][byte]) this.used[from.value][from.byte] = true;
      });
      // Indices steer a step, though none of their bytes passes through it.
      const isIndex = (/** @type {number} */ operand) =>
        routing.values[operand].bytes.every(({ constant }) => constant !== undefined) &&
        value.bytes.every(({ from }) => from?.value !== operand);
      if (!this.used[index].includes(true)) continue;
      for (const operand of value.operands.filter(isIndex)) this.used[operand].fill(true);
    }
    const reach = Math.max(
      ...this.used.map((bytes) => bytes.lastIndexOf(true) + 1),
      ...routing.results.map(({ lanes }) => lanes.length * routing.lane_bytes),
    );
    /** The bytes of each register that are worth drawing. */
    this.width = Math.min(Math.ceil(reach / 16) * 16, routing.register_bytes);
    const held = routing.values.flatMap(({ bytes }) => bytes.flatMap(({ source }) => source ?? []));
    const lanes = [...new Set(held.map((byte) => this.laneOf(byte)))].sort((a, b) => a - b);
    /** Each source lane's place on the colour ramp. */
    this.ramp = new Map(lanes.map((lane, rank) => [lane, rank / Math.max(lanes.length - 1, 1)]));
  }

  /** @param {number} byte */
  laneOf(byte) {
    return Math.floor(byte / this.routing.lane_bytes);
  }

  /** @param {number} value */
  cells(value) {
    const { lane_bytes } = this.routing;
    const starts = Array.from({ length: this.width / lane_bytes }, (_, lane) => lane * lane_bytes);
    return starts.flatMap((byte) => this.#split(value, byte, lane_bytes));
  }

  /**
   * @param {number} value
   * @param {number} byte
   * @param {number} width
   * @returns {Cell[]}
   */
  #split(value, byte, width) {
    const bytes = this.routing.values[value].bytes.slice(byte, byte + width);
    const [{ source, constant, from }, used] = [bytes[0], this.used[value][byte]];
    const follows = bytes.every(
      (next, offset) =>
        this.used[value][byte + offset] === used &&
        next.constant === constant &&
        next.source === (source === undefined ? source : source + offset),
    );
    if (!follows || (source ?? 0) % width) {
      const half = width / 2;
      return [byte, byte + half].flatMap((start) => this.#split(value, start, half));
    }
    const cell = { value, byte, width, used, from };
    if (source !== undefined) {
      const lane = this.laneOf(source);
      const part = String.fromCharCode(97 + (source % this.routing.lane_bytes));
      const label = width < this.routing.lane_bytes ? `${lane}${part}` : `${lane}`;
      return [{ ...cell, kind: "lane", lane, label }];
    }
    if (constant === undefined) return [{ ...cell, kind: "unknown", label: "" }];
    return [
      { ...cell, kind: constant ? "constant" : "zero", label: constant ? `#${constant}` : "Z" },
    ];
  }

  /**
   * Every place that a byte has been, from `place` back to where it began.
   * @param {Place} place
   */
  trace(place) {
    const path = [];
    for (let at = /** @type {Place | undefined} */ (place); at; ) {
      path.push(at);
      at = this.routing.values[at.value].bytes[at.byte].from;
    }
    return path;
  }
}
