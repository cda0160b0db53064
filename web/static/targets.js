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
 * That effort, or the most that the server allows.
 * @param {string} effort
 */
export function allowed(effort) {
  const efforts = ["quick", "standard", "thorough"];
  return efforts.find((one) => one === effort || one === service?.limits.max_effort) ?? effort;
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
