// Text to copy into a shell or an editor.

import { fill, html } from "./dom.js";
import { token } from "./token.js";
import { button } from "./widgets.js";

/** @param {string} word */
export function quoted(word) {
  return /^[\w,:./=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * @param {string} path From the page's own address.
 * @param {object} [body]
 */
export function curlCommand(path, body) {
  const parts = [
    `curl ${quoted(new URL(path, location.href).href)}`,
    token() && '-H "Authorization: Bearer $LANEWRIGHT_TOKEN"',
    body && "-H 'Content-Type: application/json'",
    body && `-d ${quoted(JSON.stringify(body))}`,
  ];
  return parts.filter(Boolean).join(" \\\n  ");
}

/** @param {string} text */
export function copyable(text) {
  const block = html("pre", { tabindex: 0 }, text);
  const copy = button("Copy", async () => {
    try {
      await navigator.clipboard.writeText(text);
      fill(copy, "Copied");
    } catch {
      // Over plain HTTP, browsers give only pages on loopback a clipboard.
      getSelection()?.selectAllChildren(block);
      fill(copy, "Selected: press Ctrl+C");
    }
  });
  copy.ariaLive = "polite";
  return [copy, block];
}
