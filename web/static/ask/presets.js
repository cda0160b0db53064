// Common permutations, written as shapes that can then be edited.

import { html } from "../dom.js";
import { button } from "../widgets.js";

/** @import { Request } from "../types.js" */
/** @typedef {Partial<Request>} Preset */

/** @param {number} lanes */
function bitReversal(lanes) {
  const bits = Math.max(Math.floor(Math.log2(lanes)), 1);
  const axes = Array.from({ length: bits }, (_, axis) => bits - 1 - axis);
  return { shape: `permute(src0, [${axes.map(() => 2)}], [${axes}])`, source_lanes: 2 ** bits };
}

/** @param {number} lanes */
function rgbSplit(lanes) {
  const results = [0, 1, 2].map((index) => `deinterleave(concat(src0, src1, src2), 3, ${index})`);
  return { results, source_lanes: lanes, sources: 3 };
}

/**
 * @param {string} label
 * @param {number} value
 */
function amount(label, value) {
  return html("input", { type: "number", min: 1, value, "aria-label": label, form: "none" });
}

/**
 * @param {() => number} lanes The lanes in each source, as the form has them.
 * @param {(preset: Preset) => void} choose
 */
export function presets(lanes, choose) {
  const [by, rows, columns] = [amount("Rotate by", 3), amount("Rows", 4), amount("Columns", 4)];
  /**
   * @param {string} name
   * @param {(lanes: number) => Preset} make
   * @param {(Node | string)[]} inputs
   */
  const preset = (name, make, ...inputs) => {
    const pick = () => choose({ source_lanes: lanes(), ...make(lanes()) });
    return html("span", { class: "preset" }, button(name, pick), inputs);
  };
  const transpose = () => ({
    shape: `transpose(src0, ${rows.value}, ${columns.value})`,
    source_lanes: Number(rows.value) * Number(columns.value),
  });
  return html(
    "div",
    { class: "row presets", role: "group", "aria-label": "Presets" },
    preset("Reverse", () => ({ shape: "reverse(src0)" })),
    preset("Rotate", () => ({ shape: `rotate(src0, ${by.value})` }), by),
    preset("Transpose", transpose, rows, "×", columns),
    preset("Interleave", () => ({ shape: "interleave(src0, src1)", sources: 2 })),
    preset("RGB split", rgbSplit),
    preset("Bit reversal", bitReversal),
    preset("Run-time rotate", (lanes) => ({
      shape: "rotate(src0, n)",
      parameters: { n: { min: 0, max: lanes - 1 } },
    })),
  );
}
