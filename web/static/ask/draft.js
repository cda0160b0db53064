// A draft is the form as plain data: each control's text, under its field's name. A blank stands
// for a default, which is worked out afresh for each request and is never written back.

import { question, splitList } from "../address.js";
import { mistake } from "../api.js";
import { isObject, parseJson } from "../json.js";
import { LABELS, LAYOUT_FIELDS } from "../labels.js";
import {
  entriesOf,
  entryOf,
  FIRST_PROFILE,
  machineLabel,
  newestProfile,
  targetChoices,
  withNewestProfile,
} from "../targets.js";
import { parametersText, readParameters } from "./parameters.js";
import { impliedBy, textOf } from "./text.js";

/** @import { Machine, Request } from "../types.js" */
/** @typedef {Record<string, string>} Draft */
/** @typedef {[value: string, label: string][]} Menu */

const COUNTS = ["vector_bits", "source_lanes", "max_vector_registers", "max_scalar_registers"];

/**
 * @param {Draft} draft
 * @returns {Machine}
 */
export function machineOf({ target, cpu, vector_bits }) {
  const chosen = targetChoices().find((choice) => machineLabel(choice) === target) ?? { target };
  return {
    ...chosen,
    ...(cpu && { cpu }),
    ...(vector_bits && { vector_bits: Number(vector_bits) }),
  };
}

/** @param {Draft} draft */
function elementOf(draft) {
  const { elements } = entryOf(machineOf(draft));
  const named = (/** @type {string} */ wanted) => elements.find(({ name }) => name === wanted);
  return named(draft.element) ?? named("i8") ?? elements[0];
}

/**
 * The lanes in each source: those typed, or else one register's worth.
 * @param {Draft} draft
 */
export function lanesOf(draft) {
  return Number(draft.source_lanes) || elementOf(draft).lanes;
}

/**
 * @param {(string | number)[]} values
 * @param {string | number} [blank] What to call the default, if there is one.
 * @returns {Menu}
 */
function menu(values, blank) {
  /** @type {Menu} */
  const rest = values.filter((value) => value !== blank).map((value) => [`${value}`, `${value}`]);
  return blank === undefined ? rest : [["", `${blank}`], ...rest];
}

/**
 * Each menu offers only what the choices before it allow.
 * @param {Draft} draft
 * @returns {Record<string, Menu>}
 */
export function menusOf(draft) {
  const machine = machineOf(draft);
  const { cpu, cpus, elements, profiles } = entryOf(machine);
  const widths = cpu ? entriesOf(machine).map(({ vector_bits }) => vector_bits) : [];
  const { carriers } = elementOf(draft);
  return {
    target: menu(targetChoices().map(machineLabel)),
    cpu: menu(cpus, cpu ? undefined : "any"),
    vector_bits: menu(widths, widths[0] ?? "all"),
    element: menu(elements.map(({ name }) => name)),
    carrier: menu(carriers, carriers[0]),
    result_carrier: menu(carriers, "as the sources"),
    profile: menu(Object.keys(profiles), newestProfile(machine)),
    objective: menu(
      ["ops", "throughput", "inline_cycles", "bytes"],
      draft.cpu ? "throughput" : "ops",
    ),
    order: [
      ["", "as asked"],
      ["any", "any"],
      ["shared", "any, but shared"],
    ],
    form: [
      ["", "flat, in registers"],
      ["loops", "loops over memory"],
    ],
  };
}

/**
 * The draft, with the default in each menu that does not offer its choice.
 * @param {Draft} draft
 */
export function fitted(draft) {
  const fit = { ...draft };
  for (const name of Object.keys(menusOf(fit))) {
    const offered = menusOf(fit)[name];
    if (offered.some(([value]) => value === fit[name])) continue;
    fit[name] = name === "element" ? elementOf(fit).name : offered[0][0];
  }
  return fit;
}

/**
 * @param {string} field
 * @param {string} text
 */
function readCount(field, text) {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw mistake(field, `“${text}” is not a count, such as 8`);
}

/** @param {string} text A count, each source's lanes as in `4, 8`, or the API's list. */
function readSources(text) {
  if (text.includes("{")) return parseJson(text, "sources");
  const counts = splitList(text).map((part) => readCount("sources", part));
  return counts.length === 1 ? counts[0] : counts.map((lanes) => ({ lanes }));
}

/** @param {string} text */
function readOthers(text) {
  const fields = parseJson(text || "{}", "others");
  if (!isObject(fields)) throw mistake("others", 'give an object, such as {"pin": false}');
  const clash = Object.keys(fields).find((name) => LAYOUT_FIELDS.includes(name));
  if (clash) throw mistake("others", `“${clash}” would be a second permutation`);
  const twin = Object.keys(fields).find((name) => Object.hasOwn(LABELS, name));
  if (twin) throw mistake("others", `set “${twin}” with its own control, “${LABELS[twin]}”`);
  return fields;
}

/**
 * Every field of a draft's request but the permutation, with the page's defaults.
 * @param {Draft} draft
 * @returns {Request}
 */
export function settingsOf(draft) {
  const typed = Object.keys(LABELS).flatMap((name) => {
    const text = draft[name].trim();
    if (!text || ["target", "parameters", "others"].includes(name)) return [];
    if (COUNTS.includes(name)) return [[name, readCount(name, text)]];
    if (name === "sources") return [[name, readSources(text)]];
    return [[name, name === "without" ? splitList(text) : text]];
  });
  const machine = machineOf(draft);
  const { parameters, ...counts } = impliedBy(draft, lanesOf(draft));
  const named = Object.entries(readParameters(draft.parameters)).filter(([name]) =>
    draft.text.split(/\W+/).includes(name),
  );
  const ranges = { ...parameters, ...Object.fromEntries(named) };
  /** @type {Record<string, unknown>} */
  const fields = { ...machine, ...Object.fromEntries(typed) };
  if (Array.isArray(fields.sources)) delete counts.source_lanes;
  return question({
    ...fields,
    ...counts,
    ...withNewestProfile(machine),
    ...fields,
    ...(Object.keys(ranges).length > 0 && { parameters: ranges }),
    ...readOthers(draft.others.trim()),
  });
}

/**
 * A field's value as its control shows it.
 * @param {string} name
 * @param {any} value
 */
export function controlText(name, value) {
  if (name === "parameters" && isObject(value)) return parametersText(value);
  if (name === "without" && Array.isArray(value)) return value.join(", ");
  if (name === "sources" && Array.isArray(value) && value.length > 1) {
    const isPlain = value.every((source) => Object.keys(source ?? {}).join() === "lanes");
    if (isPlain) return value.map(({ lanes }) => lanes).join(", ");
  }
  return typeof value === "object" && value ? JSON.stringify(value) : `${value ?? ""}`;
}

/**
 * The controls that say a request. What no menu offers is kept, so that the server can refuse it.
 * @param {Record<string, any>} request
 * @returns {Draft}
 */
export function controlsOf(request) {
  const fields = { ...targetChoices()[0], element: "i8", profile: FIRST_PROFILE };
  const stated = Object.entries(request).filter(([, value]) => value !== null);
  /** @type {Record<string, any>} */
  const rest = { ...fields, ...Object.fromEntries(stated) };
  const choice = targetChoices().find((one) =>
    Object.entries(one).every(([name, value]) => rest[name] === value),
  );
  for (const name of Object.keys(choice ?? {})) delete rest[name];
  if (choice) rest.target = machineLabel(choice);
  const draft = Object.fromEntries(
    Object.keys(LABELS).map((name) => [name, controlText(name, rest[name])]),
  );

  const defaults = { ...menusOf(draft), order: menu([], "fixed"), form: menu([], "flat") };
  for (const [name, [[value, label]]] of Object.entries(defaults)) {
    if (value === "" && draft[name] === label) draft[name] = "";
  }
  const layout = LAYOUT_FIELDS.find((name) => name in rest) ?? "";
  const others = Object.entries(rest).filter(
    ([name]) => !Object.hasOwn(LABELS, name) && name !== layout,
  );
  draft.others = others.length ? JSON.stringify(Object.fromEntries(others)) : "";
  return { ...draft, text: textOf({ [layout]: rest[layout] }), choice: "", fuse: "", wired: "" };
}

/**
 * The draft that asks a request, with a blank wherever the default gives the same.
 * @param {Record<string, any>} request
 */
export function draftOf(request) {
  const draft = controlsOf(question(request));
  for (const name of /** @type {const} */ (["source_lanes", "sources", "parameters"])) {
    const blank = { ...draft, [name]: "" };
    if (draft[name] === controlText(name, impliedBy(blank, lanesOf(blank))[name])) draft[name] = "";
  }
  return draft;
}
