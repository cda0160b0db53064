// The targets that this server has. The page itself knows none.

import { call } from "./api.js";

/** @import { Machine, Target } from "./types.js" */

/** @type {{targets: Target[], limits: {max_effort: string}}} */
let service;

/** Everything else here needs this to have been awaited. */
export async function loadTargets() {
  service ??= await call("v1/targets");
}

export function targetNames() {
  return [...new Set(service.targets.map(({ name }) => name))];
}

/**
 * A target's entries for the CPU that is named, the widest first.
 * @param {Machine} machine
 */
export function entriesOf({ target, cpu }) {
  const named = service.targets.filter(({ name }) => name === target);
  const own = named.filter((entry) => !entry.cpu || entry.cpu === cpu);
  return (own.length ? own : named.slice(0, 1)).toSorted((a, b) => b.vector_bits - a.vector_bits);
}

/**
 * The entry that a request is for, or else the nearest one.
 * @param {Machine} machine
 */
export function entryOf(machine) {
  const entries = entriesOf(machine);
  const usual = machine.scalable ? entries.at(-1) : entries[0];
  const asked = entries.find(({ vector_bits }) => vector_bits === machine.vector_bits);
  return asked ?? usual ?? service.targets[0];
}

/**
 * What the Target menu offers. A target whose length no CPU decides is there at each length, and
 * once more for one program that suits them all.
 * @returns {Machine[]}
 */
export function targetChoices() {
  return targetNames().flatMap((target) => {
    const entries = entriesOf({ target });
    if (entries.length === 1) return [{ target }];
    const lengths = entries.map(({ vector_bits }) => ({ target, vector_bits })).reverse();
    return [...lengths, { target, scalable: true }];
  });
}

/**
 * Every target at each fixed length, and for each CPU that decides its instructions.
 * @returns {Machine[]}
 */
export function everyMachine() {
  return targetChoices().flatMap((choice) => {
    const { cpu, cpus } = entryOf(choice);
    if (choice.scalable) return [];
    return cpu ? cpus.map((cpu) => ({ ...choice, cpu })) : [choice];
  });
}

/** @param {Machine} machine */
export function machineLabel({ target, cpu, vector_bits, scalable }) {
  const hasLengths = entriesOf({ target, cpu }).length > 1;
  const length = scalable ? "any length" : hasLengths && vector_bits;
  return [target, length, cpu && `(${cpu})`].filter(Boolean).join(" ");
}

/** The profile of a request that names none. */
export const FIRST_PROFILE = "v1";

/** @param {Machine} machine */
export function newestProfile(machine) {
  const versions = Object.keys(entryOf(machine).profiles).filter((name) => /^v\d+$/.test(name));
  return versions.sort(new Intl.Collator("en", { numeric: true }).compare).at(-1) ?? FIRST_PROFILE;
}

/**
 * The field that asks for the newest instructions, where one is needed.
 * @param {Machine} machine
 */
export function withNewestProfile(machine) {
  const profile = newestProfile(machine);
  return profile === FIRST_PROFILE ? {} : { profile };
}

/**
 * That effort, or the most that the server allows.
 * @param {string} effort
 */
export function allowed(effort) {
  const efforts = ["quick", "standard", "thorough"];
  return efforts.find((one) => one === effort || one === service.limits.max_effort) ?? effort;
}
