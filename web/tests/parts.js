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

export const program = (page) => field(page, "Program, as JSON or assembly");
export const visit = (page, view) => page.getByRole("navigation").getByText(view).click();
export const queried = (page, name) => () => new URL(page.url()).searchParams.get(name);
export const headlines = (page) => () => page.locator(".headline").allTextContents();

/** Selects what a control holds, and types over it key by key. */
export async function typeOver(control, text) {
  await control.press("ControlOrMeta+a");
  await control.pressSequentially(text);
}

export async function tabText(page, name) {
  await page.getByRole("tab", { name, exact: true }).click();
  return page.getByRole("tabpanel", { name }).locator("pre").textContent();
}

export async function enterToken(page, token) {
  await page.getByRole("button", { name: "Enter a token" }).first().click();
  await typeOver(field(page, "Access token"), token);
  await page.keyboard.press("Enter");
}

/** A line of LLVM IR that shuffles two vectors of four floats. */
export function shuffleLine(name, lanes) {
  const mask = lanes.map((lane) => `i32 ${lane}`);
  return `%${name} = shufflevector <4 x float> %a, <4 x float> %b, <4 x i32> <${mask}>`;
}

export async function ask(page, text) {
  await typeOver(box(page), text);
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

/** They are open already if a link sets one, as it does the profile by naming none. */
export async function openOptions(page) {
  const summary = page.getByText("More options", { exact: true });
  if (!(await summary.evaluate((it) => it.parentElement.open))) await summary.click();
}
