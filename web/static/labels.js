// What the page calls each field, in its controls and in its messages.

/** @type {Record<string, string>} */
export const LABELS = {
  target: "Target",
  cpu: "CPU",
  vector_bits: "Register bits",
  element: "Element",
  carrier: "Carrier",
  source_lanes: "Lanes per source",
  sources: "Sources",
  parameters: "Run-time parameters",
  order: "Lane order",
  form: "Form",
  objective: "Minimize",
  result_carrier: "Result carrier",
  profile: "Profile",
  without: "Without",
  max_vector_registers: "Most vector registers",
  max_scalar_registers: "Most scalar registers",
  others: "Other fields, as JSON",
};

/** A request has exactly one of these, and the permutation's box holds it. */
export const LAYOUT_FIELDS = ["mask", "shape", "results"];

/**
 * The request's field in a path such as `request.without[2]`.
 * @param {string} path
 */
export function fieldOf(path) {
  return path.replace(/^request\.?/, "").split(/[.[]/)[0];
}

/** @param {string} path */
function placeOf(path) {
  const [, list, index] = /(steps|results)\[(\d+)]/.exec(path) ?? [];
  if (list) return `${list === "steps" ? "Step" : "Result"} ${Number(index) + 1}`;
  const name = fieldOf(path);
  if (name === "program") return "Your program";
  return name === "text" || LAYOUT_FIELDS.includes(name) ? "" : (LABELS[name] ?? name);
}

/**
 * A failure in the page's own names. A column of a body that the page wrote tells nobody anything.
 * @param {{field: string, message: string}} problem
 */
export function inWords({ field, message }) {
  let detail = message.replace(/ at line 1 column \d+$/, "");
  // Whoever misspelt a field in JSON or in a link needs the API's names.
  if (!detail.startsWith("unknown field")) {
    detail = detail.replaceAll(/`(\w+)`/g, (code, name) =>
      Object.hasOwn(LABELS, name) ? `“${LABELS[name]}”` : code,
    );
  }
  const place = placeOf(field);
  return place ? `${place}: ${detail}` : detail;
}
