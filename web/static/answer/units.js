// Costs and requests in words.

import { parametersText } from "../ask/parameters.js";
import { machineLabel } from "../targets.js";
import { count } from "../widgets.js";

/** @import { Request } from "../types.js" */

/** `cost.throughput` counts the cycles of this many trips. */
const TRIPS = 100;

/** @type {Record<string, {name: string, unit: string, best: string}>} */
export const MEASURES = {
  ops: { name: "ops", unit: "op", best: "shortest" },
  throughput: { name: "cycles a trip", unit: "cycle", best: "fastest" },
  inline_cycles: { name: "inline cycles", unit: "inline cycle", best: "fastest" },
  cycles: { name: "cycles a call", unit: "cycle", best: "fastest" },
  bytes: { name: "bytes", unit: "byte", best: "smallest" },
};

/** @param {Request} request */
export function objectiveOf({ objective, cpu }) {
  return objective ?? (cpu ? "throughput" : "ops");
}

/**
 * A measure as people read it.
 * @param {number} amount
 * @param {string} measure
 */
export function scaled(amount, measure) {
  return measure === "throughput" ? amount / TRIPS : amount;
}

/**
 * @param {number} amount
 * @param {string} measure
 */
export function inUnits(amount, measure) {
  const words = count(scaled(amount, measure), MEASURES[measure].unit);
  return measure === "throughput" ? `${words} a trip` : words;
}

/**
 * @param {{status: string, lower_bound: number}} answer
 * @param {string} measure
 */
export function statusWords({ status, lower_bound }, measure) {
  if (status === "optimal") return `${MEASURES[measure].best} possible`;
  return `best known: at least ${scaled(lower_bound, measure)}`;
}

/**
 * Such as "2 × 16 lanes of i32".
 * @param {Request} request
 */
export function sourcesWords({ sources = 1, source_lanes, mask, element }) {
  const each = count(source_lanes ?? mask?.length ?? 0, "lane");
  if (!Array.isArray(sources)) return `${sources > 1 ? `${sources} × ` : ""}${each} of ${element}`;
  return `${sources.map(({ lanes }) => lanes).join(" + ")} lanes of ${element}`;
}

/**
 * Says which request an outcome is for, with the defaults that the page chose.
 * @param {Request} request
 */
export function requestWords(request) {
  const { profile, parameters } = request;
  const parts = [
    machineLabel(request),
    profile && `profile ${profile}`,
    sourcesWords(request),
    parametersText(parameters),
  ];
  return parts.filter(Boolean).join(" · ");
}
