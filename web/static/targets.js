// The targets that this server has. The page itself knows none.

import { call } from "./api.js";

/** @import { Target } from "./types.js" */

/** @type {{targets: Target[], limits: {max_effort: string}} | undefined} */
let service;

/** Gives the targets. Only one that comes in several lengths has `vector_bits`, as in a request. */
export async function loadTargets() {
  service ??= await call("v1/targets");
  const targets = service?.targets ?? [];
  return targets.map((target) => {
    const hasTwins = targets.some((other) => other !== target && other.name === target.name);
    return hasTwins ? target : { ...target, vector_bits: undefined };
  });
}

/**
 * Adds, for a target that has several lengths, the choice of one program for them all.
 * @param {Target[]} targets
 * @returns {Target[]}
 */
export function withScalable(targets) {
  return [...Map.groupBy(targets, ({ name }) => name).values()].flatMap((lengths) =>
    lengths.length > 1
      ? [...lengths, { ...lengths[0], vector_bits: undefined, scalable: true }]
      : lengths,
  );
}

/**
 * That effort, or the most that the server allows.
 * @param {string} effort
 */
export function allowed(effort) {
  const efforts = ["quick", "standard", "thorough"];
  return efforts.find((one) => one === effort || one === service?.limits.max_effort) ?? effort;
}

/**
 * A target's name, with its vector length if it has several.
 * @param {{name: string, vector_bits?: number, scalable?: boolean}} target
 */
export function targetLabel({ name, vector_bits, scalable }) {
  if (scalable) return `${name} any length`;
  return vector_bits ? `${name} ${vector_bits}` : name;
}

/**
 * The target that a request names, or else the nearest one.
 * @param {Target[]} targets
 * @param {{target?: string, vector_bits?: number, scalable?: boolean}} request
 */
export function targetOf(targets, { target, vector_bits, scalable }) {
  const named = targets.filter(({ name }) => name === target);
  const fits = (/** @type {Target} */ one) =>
    scalable ? one.scalable : !one.scalable && one.vector_bits === vector_bits;
  return named.find(fits) ?? named[0] ?? targets[0];
}

/**
 * The request fields that name a target.
 * @param {Target[]} targets
 * @param {string} label
 */
export function targetFields(targets, label) {
  const chosen = targets.find((one) => targetLabel(one) === label) ?? targets[0];
  return { target: chosen.name, vector_bits: chosen.vector_bits, scalable: chosen.scalable };
}
