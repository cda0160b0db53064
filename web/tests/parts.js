// The page's parts as a user finds them, and requests that several tests use.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { eventually } from "./harness.js";

export const REVERSAL = "/?target=aie2p&element=i16&shape=reverse(src0)&source_lanes=32";

export const box = (page) => page.getByLabel("Mask, shape or a compiler’s line");
export const field = (page, label) => page.getByLabel(label, { exact: true });
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const shows = (page, text) => page.getByText(text).first().waitFor();
export const range = (count, lane = (index) => index) => Array.from(Array(count).keys(), lane);

/** Waits until the drawing's result rows show these lanes. */
export function drawsResult(page, lanes) {
  return eventually(() => page.locator(".results .cell").allTextContents(), lanes.map(String));
}

export async function ask(page, text) {
  await box(page).fill(text);
  await box(page).press("Enter");
}

/** Downloads the proof, and runs it. */
export async function z3Says(page) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    press(page, "Download SMT-LIB"),
  ]);
  assert.match(download.suggestedFilename(), /\.smt2$/);
  return execFileSync("z3", ["-smt2", await download.path()]).toString();
}

/** A permutation with no structure, the same for the same seed. */
export function scrambled(lanes, seed) {
  let state = seed;
  const next = () => {
    state = (state * 48271) % 2147483647;
    return state;
  };
  return range(lanes, (lane) => [next(), lane])
    .sort(([a], [b]) => a - b)
    .map(([, lane]) => lane);
}
