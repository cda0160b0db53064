// The cache spells every problem in bytes. People read it better in the widest lanes that it keeps.

import { ANY } from "./drawing/flow.js";

/** @import { Request } from "./types.js" */

/** @type {Record<string, string>} */
const WIDER = { i8: "i16", i16: "i32", i32: "i64" };

/**
 * The lane of twice the width that two lanes make, if they make one.
 * @param {number} low
 * @param {number} high
 */
function joined(low, high) {
  if (low <= ANY) return low === high ? low : undefined;
  return low % 2 === 0 && high === low + 1 ? low / 2 : undefined;
}

/**
 * Another spelling of a canonical request, with the same key.
 * @param {Request} request
 * @returns {Request}
 */
export function widened(request) {
  const { element, mask, source_lanes = mask?.length ?? 0 } = request;
  if (!mask || !WIDER[element] || request.scalable || source_lanes % 2) return request;
  if (Array.isArray(request.sources)) return request;
  const wider = mask.flatMap((lane, at) => (at % 2 ? [] : (joined(lane, mask[at + 1]) ?? [])));
  if (2 * wider.length !== mask.length) return request;
  return widened({
    ...request,
    element: WIDER[element],
    mask: wider,
    source_lanes: source_lanes / 2,
  });
}
