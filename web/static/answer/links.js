// Links that take a request to another view.

import { linkTo } from "../address.js";
import { LAYOUT_FIELDS } from "../labels.js";

/** @import { Candidate, Request } from "../types.js" */

/** The fields with controls that mean the same on every target. */
export const PORTABLE_FIELDS = [
  "element",
  "source_lanes",
  "sources",
  "parameters",
  "order",
  "form",
];

/**
 * A request without the fields that only some targets take.
 * @param {Request} request
 */
export function portable(request) {
  const kept = [...PORTABLE_FIELDS, ...LAYOUT_FIELDS, "order_lanes"];
  const fields = Object.entries(request).filter(([name]) => kept.includes(name));
  return /** @type {Omit<Request, "target">} */ (Object.fromEntries(fields));
}

/** @param {Request} request */
export function compareLink(request) {
  return linkTo({ view: "compare", ...portable(request) });
}

/**
 * In an address, `order` is the request's field, so the order that was chosen has another name.
 * @param {Candidate} candidate
 */
export function checkLink({ request, program, order, nest }) {
  return linkTo({ view: "check", ...request, program, chosen_order: order, nest });
}
