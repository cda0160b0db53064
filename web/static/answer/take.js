// The answer as text to take away: code in each language, and the commands that give it again.

import { call, lookUp } from "../api.js";
import { fill, html, moveWithArrows } from "../dom.js";
import { token } from "../token.js";
import { button, load } from "../widgets.js";

/** @import { Answer, Request } from "../types.js" */
/** @typedef {[name: string, text: () => Promise<string>]} Tab */

/** @type {Record<string, string>} */
export const LANGUAGES = {
  cpp: "C++",
  llvm: "LLVM IR",
  mlir: "MLIR",
  loom: "Loom",
  asm: "Assembly",
};

/** @param {string} format */
function rank(format) {
  return Object.keys(LANGUAGES).indexOf(format);
}

/** The tab stays chosen from one answer to the next. */
let favourite = "";

/** @param {string} word */
function quoted(word) {
  return /^[\w,:./=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** @param {Request} request */
function curlCommand(request) {
  const authorization = token() ? ['-H "Authorization: Bearer $LANEWRIGHT_TOKEN"'] : [];
  return [
    `curl ${quoted(new URL("v1/sequences", location.href).href)}`,
    "-H 'Content-Type: application/json'",
    ...authorization,
    `-d ${quoted(JSON.stringify(request))}`,
  ].join(" \\\n  ");
}

/** @param {Request} request */
function solveCommand(request) {
  const fields = Object.entries(request).filter(([, value]) => value !== undefined);
  const fitsFlag = (/** @type {[string, unknown]} */ [name, value]) =>
    ["string", "number"].includes(typeof value) || ["mask", "without"].includes(name);
  if (!fields.every(fitsFlag)) return `lanewright solve - <<'END'\n${JSON.stringify(request)}\nEND`;
  const flags = fields.map(([name, value]) => {
    const text = Array.isArray(value) ? value.map(String).join(",") : `${value}`;
    return `--${name.replaceAll("_", "-")}${text.startsWith("-") ? "=" : " "}${quoted(text)}`;
  });
  return `lanewright solve ${flags.join(" ")}`;
}

/** @param {string} text */
function copyable(text) {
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

/** @param {Tab[]} tabs */
function tabbed(tabs) {
  const panel = html("div", { role: "tabpanel", class: "code" });
  /** @param {number} chosen */
  const select = (chosen) => {
    const [name, text] = tabs[chosen];
    for (const [index, handle] of handles.entries()) handle.ariaSelected = `${index === chosen}`;
    panel.ariaLabel = name;
    load(panel, async () => copyable(await text()));
  };
  const handles = tabs.map(([name], index) => {
    const choose = () => {
      favourite = name;
      if (handles[index].ariaSelected !== "true") select(index);
    };
    return button(name, choose, { role: "tab", onfocus: choose });
  });
  const first = Math.max(
    tabs.findIndex(([name]) => name === favourite),
    0,
  );
  moveWithArrows(handles, first);
  select(first);
  return [html("div", { role: "tablist", "aria-label": "Languages" }, handles), panel];
}

/**
 * @param {Answer} answer
 * @param {Request} searched With the effort that the page asked for.
 * @param {string[]} formats
 */
export function take(answer, searched, formats) {
  const request = { ...searched, effort: answer.effort };
  /** @type {Tab[]} */
  const code = formats
    .toSorted((a, b) => rank(a) - rank(b))
    .map((format) => [LANGUAGES[format] ?? format, () => codeOf(searched, format)]);
  return tabbed([
    ...code,
    ["JSON", async () => JSON.stringify(answer, null, 2)],
    ["curl", async () => curlCommand(request)],
    ["lanewright", async () => solveCommand(request)],
  ]);
}

/**
 * Each language is asked for by itself, so that one which cannot spell the program spoils no other.
 * @param {Request} request
 * @param {string} format
 */
async function codeOf(request, format) {
  const printed = { ...request, emit: [format] };
  const answer = (await lookUp(printed)) ?? (await call("v1/sequences", printed));
  return answer.code[format];
}
