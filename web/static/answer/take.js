// The answer as text to take away: code in each language, and the commands that give it again.

import { question } from "../address.js";
import { call, lookUp } from "../api.js";
import { html, moveWithArrows } from "../dom.js";
import { copyable, curlCommand, quoted } from "../shell.js";
import { button, load } from "../widgets.js";
import { objectiveOf } from "./units.js";

/** @import { Answer, Request } from "../types.js" */
/** @typedef {[name: string, text: () => Promise<string>]} Tab */

/** @type {Record<string, string>} */
export const LANGUAGES = {
  cpp: "C++",
  aie_api: "AIE API",
  llvm: "LLVM IR",
  mlir: "MLIR",
  loom: "Loom",
  asm: "Assembly",
};

/** @param {string} format */
function rank(format) {
  return [...Object.keys(LANGUAGES), format].indexOf(format);
}

/** The tab stays chosen from one answer to the next. */
let favourite = "";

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
 * @param {(answer: Answer) => void} onNewer For when the server no longer gives this answer.
 */
export function take(answer, searched, formats, onNewer) {
  const request = { ...searched, effort: answer.effort };
  /** @param {string} format */
  const codeOf = async (format) => {
    if (format in answer.code) return answer.code[format];
    const printed = await printedIn(format, searched, answer);
    if (isSame(printed, answer)) return printed.code[format];
    onNewer(printed);
    return "";
  };
  /** @type {Tab[]} */
  const code = formats
    .toSorted((a, b) => rank(a) - rank(b))
    .map((format) => [LANGUAGES[format] ?? format, () => codeOf(format)]);
  // With its request, an answer can be pasted into Check mine as it stands.
  const whole = { request: question(searched), ...answer, code: undefined };
  return tabbed([
    ...code,
    ["JSON", async () => JSON.stringify(whole, null, 2)],
    ["curl", async () => curlCommand("v1/sequences", request)],
    ["lanewright", async () => solveCommand(request)],
  ]);
}

/**
 * @param {Answer} one
 * @param {Answer} other
 */
function isSame(one, other) {
  const [first, second] = [one, other].map(({ program, loops, order, lower_bound }) =>
    JSON.stringify([program, loops, order, lower_bound]),
  );
  return first === second;
}

/**
 * Each language is asked for by itself, so that one which cannot spell the program spoils no other.
 * @param {string} format
 * @param {Request} request
 * @param {Answer} shown A cache that holds only something worse is passed over.
 * @returns {Promise<Answer>}
 */
async function printedIn(format, request, shown) {
  const [printed, objective] = [{ ...request, emit: [format] }, objectiveOf(request)];
  const cached = await lookUp(printed);
  return cached && cached.cost[objective] <= shown.cost[objective]
    ? cached
    : call("v1/sequences", printed);
}
