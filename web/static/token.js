// The bearer token. It lives as long as the tab, and never enters the address.

import { html } from "./dom.js";

const STORAGE_KEY = "lanewright-token";

export function token() {
  return sessionStorage.getItem(STORAGE_KEY);
}

/**
 * Has something that was refused tried again when a token is saved, while its element is on screen.
 * @param {HTMLElement} element
 * @param {() => unknown} retry
 */
export function onNewToken(element, retry) {
  element.dataset.awaitsToken = "";
  element.addEventListener("token", retry);
}

export function askForToken() {
  const input = html("input", {
    type: "password",
    autocomplete: "off",
    pattern: "\\s*[!-~]*\\s*",
    title: "Printable ASCII, with no spaces",
  });
  input.value = token() ?? "";
  const save = () => {
    sessionStorage.setItem(STORAGE_KEY, input.value.trim());
    for (const waiter of document.querySelectorAll("[data-awaits-token]"))
      waiter.dispatchEvent(new Event("token"));
  };
  const form = html(
    "form",
    { method: "dialog", class: "stack", onsubmit: save },
    html("label", { class: "field" }, "Access token", input),
    html("p", { class: "hint" }, "Kept until this tab closes. Save it empty to forget it."),
    html(
      "div",
      { class: "row" },
      html("button", { class: "primary" }, "Save"),
      html("button", { type: "button", onclick: () => dialog.close() }, "Close"),
    ),
  );
  /** @type {HTMLDialogElement} */
  const dialog = html("dialog", { "aria-label": "Token", onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
}
