// Turns a draft into the request that it asks.

import { question } from "../address.js";
import { call, mistake, Problem } from "../api.js";
import { settingsOf } from "./draft.js";
import { layoutOf } from "./text.js";

/** @import { Request } from "../types.js" */
/** @import { Draft } from "./draft.js" */

/**
 * One permutation of a text.
 * @typedef {object} Item
 * @property {string} label
 * @property {string[]} operands What the text calls its sources.
 * @property {number} [writtenCost] What the text's own instructions cost by the objective.
 * @property {Request} [request]
 * @property {Problem} [problem]
 */

/**
 * @typedef {object} Reading
 * @property {Item[]} items
 * @property {Item} chosen
 * @property {number} notUnderstood Operations that seem to move lanes, and are in no item.
 * @property {string} [language] Unless the text is only masks or shapes.
 */

/**
 * @param {Draft} draft
 * @returns {Promise<Reading>}
 */
async function read(draft) {
  const { text, fuse, choice } = draft;
  if (!text.trim()) throw mistake("mask", "Type a mask such as 3,2,1,0, or choose a preset.");
  const [layout, settings] = [layoutOf(text), settingsOf(draft)];
  // The form's options may not suit another target, which a pasted request is free to name.
  const defaults = /"target"\s*:/.test(text) ? { element: settings.element } : settings;
  // Reading checks a request too and, unlike a look-up, counts nothing half-typed as a miss.
  const body = layout
    ? { text: JSON.stringify({ ...settings, ...layout }), language: "json" }
    : { text, defaults, fuse: Boolean(fuse) };
  /** @type {{language: string, not_understood: number, items: Record<string, any>[]}} */
  const found = await call("v1/read", body);
  if (found.items.length === 0) throw mistake("mask", "This text holds no permutation.");
  const items = found.items.map(({ line, name, operands, request, error, written_cost }) => ({
    label: `line ${line}${name ? `: ${name}` : ""}`,
    operands,
    writtenCost: written_cost,
    request: request && question(request),
    problem: error && new Problem(error),
  }));
  const chosen =
    items.find(({ label }) => label === choice) ?? items.find(({ request }) => request) ?? items[0];
  const language = layout || found.language === "masks" ? undefined : found.language;
  return { items, chosen, language, notUnderstood: found.not_understood };
}

/** @type {WeakMap<Draft, Promise<Reading>>} */
const readings = new WeakMap();

/**
 * The form and the outcome share one reading of a draft. One that failed is tried again.
 * @param {Draft} draft
 */
export function readingOf(draft) {
  const reading = readings.get(draft) ?? read(draft);
  readings.set(draft, reading);
  reading.catch(() => readings.delete(draft));
  return reading;
}

/**
 * The permutation that a draft asks for. It throws the draft's mistake, if it has one.
 * @param {Draft} draft
 */
export async function chosenIn(draft) {
  const { chosen } = await readingOf(draft);
  if (!chosen.request) throw chosen.problem;
  return { ...chosen, request: chosen.request };
}
