// The small parts that several views share.

import { Problem } from "./api.js";
import { fill, html } from "./dom.js";
import { inWords } from "./labels.js";
import { askForToken, onNewToken } from "./token.js";

/** @import { Attributes, Child } from "./dom.js" */

/**
 * @param {Child} label
 * @param {() => unknown} onclick
 * @param {Attributes} attributes
 */
export function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function card(title, ...children) {
  const heading = html("h2", {}, title);
  return html("section", { class: "card", "aria-label": title }, heading, ...children);
}

/**
 * A control under its label.
 * @param {string} label
 * @param {HTMLElement} control
 */
export function labelled(label, control) {
  control.id ||= `field-${label.toLowerCase().replaceAll(/\W+/g, "-")}`;
  return html("div", { class: "field" }, html("label", { for: control.id }, label), control);
}

/**
 * Sets a menu's choices, and keeps the chosen one if it is among them.
 * @param {HTMLSelectElement} menu
 * @param {(string | [value: string, label: string])[]} choices
 */
export function offer(menu, choices, chosen = menu.value) {
  const options = choices.map((choice) => {
    const [value, label] = Array.isArray(choice) ? choice : [choice, choice];
    return html("option", { value, selected: value === chosen }, label);
  });
  // Replacing the options would close a menu that is open.
  const isSame =
    menu.length === options.length &&
    options.every(
      (one, at) => one.value === menu.options[at].value && one.text === menu.options[at].text,
    );
  if (!isSame) return fill(menu, options);
  menu.value = chosen;
  return menu;
}

/**
 * @param {string} name
 * @param {Child[]} headings
 * @param {Child[][]} rows
 */
export function table(name, headings, rows) {
  const head = html("tr", {}, ...headings.map((text) => html("th", { scope: "col" }, text)));
  const body = rows.map((cells) => html("tr", {}, ...cells.map((cell) => html("td", {}, cell))));
  const parts = [html("thead", {}, head), html("tbody", {}, body)];
  return html("div", { class: "scroll" }, html("table", { "aria-label": name }, parts));
}

/**
 * A bar filled to `share` of its width.
 * @param {number} share
 * @param {string} kind
 */
export function bar(share, kind) {
  const element = html("span", { class: `bar ${kind}` });
  element.style.setProperty("--share", `${share}`);
  return element;
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * @param {string} text
 * @param {number} length
 */
export function clip(text, length) {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** @param {string} text */
export function waiting(text) {
  return html("p", { class: "waiting", role: "status" }, text);
}

/**
 * Stands where an outcome would, while the form holds a request that has not been submitted.
 * @param {string} text
 */
export function unasked(text) {
  return html("p", { class: "empty" }, text);
}

/** @type {Record<string, string>} */
const HEADLINES = {
  unreachable: "The server does not answer",
  unauthorized: "This needs an access token",
  busy: "The server is busy",
  infeasible: "No program fits",
  invalid_request: "That request cannot be answered",
  too_large: "That is too large",
};

/**
 * Says what went wrong. Anything but a `Problem` is a fault of the page, and is thrown again.
 * @param {unknown} error
 * @param {() => unknown} [retry]
 */
export function failure(error, retry) {
  if (!(error instanceof Problem)) throw error;
  const isLocked = error.code === "unauthorized";
  const remedy = isLocked
    ? button("Enter a token", askForToken)
    : retry && !error.isCallers && button("Try again", retry);
  const headline = html("strong", {}, HEADLINES[error.code] ?? "That did not work");
  const words = html("p", {}, inWords(error));
  const notice = html("div", { class: "notice", role: "alert" }, headline, words, remedy);
  if (isLocked && retry) onNewToken(notice, retry);
  return notice;
}

/** @type {WeakMap<Element, symbol>} */
const latestLoad = new WeakMap();

/**
 * Fills an element with what `produce` gives, or with its failure. The latest call wins. Meanwhile
 * the element keeps its height, so that the page does not jump.
 * @template {HTMLElement} T
 * @param {T} element
 * @param {() => Promise<Child>} produce
 */
export function load(element, produce, message = "Loading…") {
  const ticket = Symbol();
  latestLoad.set(element, ticket);
  if (element.firstChild) element.style.minHeight = `${element.offsetHeight}px`;
  produce()
    .catch((error) => failure(error, () => load(element, produce, message)))
    .then((content) => {
      if (latestLoad.get(element) !== ticket) return;
      fill(element, content).style.minHeight = "";
    });
  return fill(element, waiting(message));
}
