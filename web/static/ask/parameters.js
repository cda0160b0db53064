// Run-time parameters, written as `lanewright solve --parameters` takes them.

import { mistake } from "../api.js";

/** @import { Request } from "../types.js" */

const RANGE = /^(\w+)\s*=\s*(-?\d+)\s*\.\.=?\s*(-?\d+)$/;

/** @param {string} text Such as `n=0..15, k=1..3`. */
export function readParameters(text) {
  const parts = text.split(/[,;]/).flatMap((part) => part.trim() || []);
  const ranges = parts.map((part) => {
    const [, name, min, max] = RANGE.exec(part) ?? [];
    if (name) return [name, { min: Number(min), max: Number(max) }];
    throw mistake("parameters", `“${part}” is not a name and a range, such as n=0..15`);
  });
  return Object.fromEntries(ranges);
}

/** @param {Request["parameters"]} parameters */
export function parametersText(parameters) {
  const ranges = Object.entries(parameters ?? {}).sort();
  return ranges.map(([name, range]) => `${name}=${range?.min}..${range?.max}`).join(", ");
}
