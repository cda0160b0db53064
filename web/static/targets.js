// The targets that this server has. The page itself knows none.

import { call } from "./api.js";

/** @import { Target } from "./types.js" */

/** @type {Target[] | undefined} */
let known;

/** @returns {Promise<Target[]>} */
export async function loadTargets() {
  known ??= /** @type {Target[]} */ ((await call("v1/targets")).targets);
  return known;
}

/**
 * A target's name, with its vector length if it has several.
 * @param {Target} target
 */
export function targetLabel({ name, vector_bits }) {
  return vector_bits ? `${name} ${vector_bits}` : name;
}

/**
 * The target that a request names, or else the nearest one.
 * @param {Target[]} targets
 * @param {{target?: string, vector_bits?: number}} request
 */
export function targetOf(targets, { target, vector_bits }) {
  const named = targets.filter(({ name }) => name === target);
  return named.find((one) => one.vector_bits === vector_bits) ?? named[0] ?? targets[0];
}

/**
 * The request fields that name a target.
 * @param {Target[]} targets
 * @param {string} label
 */
export function targetFields(targets, label) {
  const { name, vector_bits } = targets.find((one) => targetLabel(one) === label) ?? targets[0];
  return { target: name, vector_bits };
}
