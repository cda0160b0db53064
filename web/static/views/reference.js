// The API reference, written out from the server's OpenAPI document.

import { call } from "../api.js";
import { html } from "../dom.js";
import { button, card, table } from "../widgets.js";

/** @import { Leaf } from "../dom.js" */
/** @typedef {Record<string, any>} Part An object of the OpenAPI document. */

/** What most readers come for goes first. */
const FIRST_PATHS = ["/v1/sequences", "/v1/batch", "/v1/verify", "/v1/", "/"];

/**
 * Descriptions mark code with backticks.
 * @param {string} [text]
 */
function prose(text = "") {
  return text.split("`").map((piece, index) => (index % 2 ? html("code", {}, piece) : piece));
}

/**
 * @param {Leaf[][]} parts
 * @param {string} separator
 */
function joined(parts, separator) {
  return parts.flatMap((part, index) => (index ? [separator, ...part] : part));
}

/**
 * A schema in a few words, with a way to each schema that it names.
 * @param {Part} [schema]
 * @returns {Leaf[]}
 */
function typeOf(schema = {}) {
  if (schema.$ref) {
    const name = schema.$ref.split("/").pop();
    return [
      button(name, () => document.getElementById(`schema-${name}`)?.focus(), { class: "link" }),
    ];
  }
  if (schema.enum)
    return joined(
      schema.enum.map((/** @type {string} */ one) => [html("code", {}, one)]),
      ", ",
    );
  if (schema.items) return ["list of ", ...typeOf(schema.items)];
  if (schema.additionalProperties) return ["map to ", ...typeOf(schema.additionalProperties)];
  /** @type {Part[] | undefined} */
  const alternatives = schema.oneOf ?? schema.anyOf;
  if (alternatives)
    return joined(alternatives.filter(({ type }) => type !== "null").map(typeOf), " or ");
  if (schema.allOf) return joined(schema.allOf.map(typeOf), " with ");
  if (schema.properties) {
    const fields = Object.entries(schema.properties).map(([name, field]) => [
      `${name}: `,
      ...typeOf(field),
    ]);
    return ["{ ", ...joined(fields, ", "), " }"];
  }
  return [
    [schema.type ?? "any"]
      .flat()
      .filter((type) => type !== "null")
      .join(" or "),
  ];
}

/**
 * @param {Part} schema
 * @returns {string | undefined}
 */
function descriptionOf(schema) {
  return schema.description ?? schema.oneOf?.map(descriptionOf).find(Boolean);
}

/**
 * @param {string} title
 * @param {Part[]} fields
 */
function fieldTable(title, fields) {
  const rows = fields.map(({ name, schema, required, description }) => [
    [html("code", {}, name), required && html("span", { class: "hint" }, " required")],
    typeOf(schema),
    prose(description ?? descriptionOf(schema)),
  ]);
  return rows.length > 0 && table(title, [title, "Type", "Meaning"], rows);
}

/** @param {Part} [content] */
function bodies(content = {}) {
  const typed = Object.entries(content).map(([media, { schema }]) => [
    ...typeOf(schema),
    html("span", { class: "hint" }, ` ${media}`),
  ]);
  return joined(typed, ", ");
}

/**
 * @param {string} route
 * @param {Part} operation
 */
function operationCard(route, { summary, description, parameters = [], requestBody, responses }) {
  const { default: _, ...own } = responses;
  const replies = Object.entries(own).map(([status, reply]) => [
    status,
    bodies(reply.content),
    prose(reply.description),
  ]);
  return card(
    route,
    html("p", {}, prose([summary, description].filter(Boolean).join(" "))),
    requestBody && html("p", {}, "Body: ", bodies(requestBody.content)),
    fieldTable("Parameter", parameters),
    table(`Replies to ${route}`, ["Status", "Body", "Meaning"], replies),
  );
}

/**
 * A schema in full.
 * @param {Part} schema
 * @returns {Leaf[]}
 */
function definition(schema) {
  if (schema.allOf) return schema.allOf.flatMap(definition);
  if (schema.oneOf) {
    /** @param {Part} one */
    const row = (one) => [typeOf(one), prose(one.description)];
    return [table("Alternatives", ["One of", "Meaning"], schema.oneOf.map(row))];
  }
  if (!schema.properties) return [html("p", {}, typeOf(schema))];
  const fields = Object.entries(schema.properties).map(([name, field]) => ({
    name,
    schema: field,
    required: schema.required?.includes(name),
  }));
  return [fieldTable("Field", fields)];
}

/** @param {[string, Part]} named */
function schemaCard([name, schema]) {
  const element = card(name, html("p", {}, prose(schema.description)), definition(schema));
  return Object.assign(element, { id: `schema-${name}`, tabIndex: -1 });
}

export async function referenceView() {
  /** @type {{info: Part, paths: Record<string, Part>, components: {schemas: Part}}} */
  const { info, paths, components } = await call("openapi.json");
  const rank = (/** @type {string} */ path) => FIRST_PATHS.findIndex((it) => path.startsWith(it));
  const ordered = Object.entries(paths).sort(([a], [b]) => rank(a) - rank(b));
  const operations = ordered.flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) =>
      Object.assign(operationCard(`${method.toUpperCase()} ${path}`, operation), { tabIndex: -1 }),
    ),
  );
  const contents = operations.map((one) =>
    button(one.ariaLabel, () => one.focus(), { class: "link" }),
  );
  const source = html("a", { href: "openapi.json" }, "openapi.json");
  return html(
    "div",
    { class: "reference" },
    html("div", { class: "contents" }, contents),
    html(
      "div",
      { class: "stack" },
      html("h1", {}, `API reference, version ${info.version}`),
      html("p", {}, prose(info.description), ". Tools can read ", source, "."),
      html(
        "p",
        {},
        "Every route fails with an ",
        typeOf({ $ref: "Error" }),
        prose(": a problem document, whose `code` names the failure."),
      ),
      operations,
      html("h1", {}, "Types"),
      Object.entries(components.schemas).map(schemaCard),
    ),
  );
}
