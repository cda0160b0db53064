// Common permutations, written as shapes that can then be edited.

import { html } from "../dom.js";
import { button } from "../widgets.js";
import { textOf } from "./text.js";

/** @param {number} lanes */
function bitReversal(lanes) {
  const bits = Math.max(Math.floor(Math.log2(lanes)), 1);
  const axes = Array.from({ length: bits }, (_, axis) => bits - 1 - axis);
  return `permute(src0, [${axes.map(() => 2)}], [${axes}])`;
}

function rgbSplit() {
  const results = [0, 1, 2].map((index) => `deinterleave(concat(src0, src1, src2), 3, ${index})`);
  return textOf({ results });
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
 * @param {(text: string) => void} choose
 */
export function presets(lanes, choose) {
  const [by, rows, columns] = [amount("Rotate by", 3), amount("Rows", 4), amount("Columns", 4)];
  /**
   * @param {string} name
   * @param {() => string} write
   * @param {(Node | string)[]} inputs
   */
  const preset = (name, write, ...inputs) =>
    html(
      "span",
      { class: "preset" },
      button(name, () => choose(write())),
      inputs,
    );
  return html(
    "div",
    { class: "row presets", role: "group", "aria-label": "Presets" },
    preset("Reverse", () => "reverse(src0)"),
    preset("Rotate", () => `rotate(src0, ${by.value})`, by),
    preset(
      "Transpose",
      () => `transpose(src0, ${rows.value}, ${columns.value})`,
      rows,
      "×",
      columns,
    ),
    preset("Interleave", () => "interleave(src0, src1)"),
    preset("RGB split", rgbSplit),
    preset("Bit reversal", () => bitReversal(lanes())),
    preset("Run-time rotate", () => "rotate(src0, n)"),
  );
}
