// The API reference, written out from the server's OpenAPI document.

import { call } from "../api.js";
import { html } from "../dom.js";
import { copyable, curlCommand } from "../shell.js";
import { card, table } from "../widgets.js";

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
    return [html("a", { href: `?view=api#schema-${name}` }, name)];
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

/** @typedef {{method: string, path: string, operation: Part}} Route */

/** @param {Part} [content] */
function exampleIn(content = {}) {
  return Object.values(content)[0]?.example;
}

/** @param {Route} route */
function commandFor({ path, operation: { parameters = [], requestBody } }) {
  const query = new URLSearchParams();
  let filled = `.${path}`;
  for (const { name, example, in: place } of parameters) {
    if (place === "path") filled = filled.replace(`{${name}}`, example);
    else if (example !== undefined) query.set(name, example);
  }
  return curlCommand(query.size ? `${filled}?${query}` : filled, exampleIn(requestBody?.content));
}

/**
 * A command that runs as it stands: it comes after any whose reply links to its route.
 * @param {Route} route
 * @param {Route[]} routes
 */
function exampleOf(route, routes) {
  const leadsHere = (/** @type {Route} */ { operation }) =>
    Object.values(operation.responses[200].links ?? {}).some(
      (link) => link.operationId === route.operation.operationId,
    );
  const before = routes.filter(leadsHere).map((earlier) => `${commandFor(earlier)} > /dev/null\n`);
  const reply = exampleIn(route.operation.responses[200].content);
  return [
    html("h3", {}, "Example"),
    html("div", { class: "code example" }, copyable(before.join("") + commandFor(route))),
    html("h3", {}, "An excerpt of its reply"),
    html(
      "pre",
      { class: "reply", tabindex: 0 },
      typeof reply === "string" ? reply : JSON.stringify(reply, null, 2),
    ),
  ];
}

/** @param {Route} route */
function routeLink({ method, path, operation }) {
  return html(
    "a",
    { href: `?view=api#${operation.operationId}` },
    `${method.toUpperCase()} ${path}`,
  );
}

/**
 * @param {Route} route
 * @param {Route[]} routes
 */
function routeCard(route, routes) {
  const {
    operationId,
    summary,
    description,
    parameters = [],
    requestBody,
    responses,
  } = route.operation;
  const { default: _, ...own } = responses;
  const replies = Object.entries(own).map(([status, reply]) => [
    status,
    status === "200" ? bodies(reply.content) : typeOf({ $ref: "Error" }),
    prose(reply.description),
  ]);
  const link = routeLink(route);
  const element = card(
    link.text,
    html("p", {}, prose([summary, description].filter(Boolean).join(" "))),
    requestBody && html("p", {}, "Body: ", bodies(requestBody.content)),
    fieldTable("Parameter", parameters),
    exampleOf(route, routes),
    table(`Replies to ${link.text}`, ["Status", "Body", "Meaning"], replies),
  );
  element.firstElementChild?.replaceChildren(link);
  return Object.assign(element, { id: operationId, tabIndex: -1 });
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
  const routes = ordered.flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ method, path, operation })),
  );
  const source = html("a", { href: "openapi.json" }, "openapi.json");
  return html(
    "div",
    { class: "reference" },
    html("div", { class: "contents" }, routes.map(routeLink)),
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
      routes.map((route) => routeCard(route, routes)),
      html("h1", {}, "Types"),
      Object.entries(components.schemas).map(schemaCard),
    ),
  );
}
