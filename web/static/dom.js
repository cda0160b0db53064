// Builds elements. Strings become text nodes, so nothing that a user typed is ever markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Child */
/** @typedef {(event: any) => unknown} Listener */
/** @typedef {Record<string, string | number | boolean | null | undefined | Listener>} Attributes */

/**
 * Replaces an element's children.
 * @template {Element} T
 * @param {T} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const present = children.flat().filter((child) => child || child === 0);
  element.replaceChildren(...present.map((child) => (child instanceof Node ? child : `${child}`)));
  return element;
}

/**
 * Makes one node all that an element holds. If it already is, it keeps its focus and its scroll.
 * @param {Element} element
 * @param {Node} [child]
 */
export function showOnly(element, child) {
  if (element.firstChild !== child) fill(element, child);
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 */
function configure(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, `${value}`);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(configure(document.createElement(tag), attributes), ...children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return fill(configure(element, attributes), ...children);
}

/**
 * Makes a group one tab stop, within which the arrow keys, Home and End move the focus.
 * @param {(HTMLElement | SVGElement)[]} items
 */
export function moveWithArrows(items, first = 0) {
  let stop = items[first];
  items.forEach((item, index) => {
    item.tabIndex = item === stop ? 0 : -1;
    item.addEventListener("focus", () => {
      stop.tabIndex = -1;
      stop = item;
      stop.tabIndex = 0;
    });
    /** @type {Record<string, number>} */
    const moves = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: items.length - 1 };
    item.addEventListener("keydown", (event) => {
      const { key, altKey, metaKey } = /** @type {KeyboardEvent} */ (event);
      if (!(key in moves) || altKey || metaKey) return;
      event.preventDefault();
      items[moves[key]]?.focus();
    });
  });
}
