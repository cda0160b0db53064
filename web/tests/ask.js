import assert from "node:assert/strict";
import { eventually, flow } from "./harness.js";
import {
  ask,
  box,
  drawsResult,
  field,
  openOptions,
  press,
  REVERSAL,
  range,
  shows,
  shuffleLine,
} from "./parts.js";

const reversed = (lanes) => range(lanes).reverse();

flow("the first visit shows a worked example, and a typed mask replaces it", {}, async (page) => {
  await page.goto("/");
  await shows(page, "This example reverses 32 lanes");
  await drawsResult(page, reversed(32));
  await ask(page, "[1; u; z; 0]");
  await drawsResult(page, [1, "", "Z", 0]);
  assert.match(page.url(), /\?target=aie2p&element=i16&mask=1,-1,-2,0(&profile=v\d)?$/);
});

flow("links, reload, Back and Forward show the address's request", {}, async (page) => {
  await page.goto("/?target=aie2&element=i32&mask=1,0,1&carrier=accumulator");
  await drawsResult(page, [1, 0, 1]);
  assert.equal(await field(page, "Carrier").inputValue(), "accumulator");
  await ask(page, "0,0");
  await drawsResult(page, [0, 0]);
  await page.reload();
  await drawsResult(page, [0, 0]);
  await page.goBack();
  await drawsResult(page, [1, 0, 1]);
  assert.equal(await box(page).inputValue(), "1,0,1");
  await page.goForward();
  await drawsResult(page, [0, 0]);
});

flow("each preset gives its permutation", {}, async (page) => {
  await page.goto("/?target=aie2p&element=i32&mask=0,1,2,3,4,5,6,7&source_lanes=8");
  await press(page, "Reverse");
  await drawsResult(page, reversed(8));
  await field(page, "Rotate by").fill("2");
  await press(page, "Rotate");
  await drawsResult(page, [2, 3, 4, 5, 6, 7, 0, 1]);
  await press(page, "Bit reversal");
  await drawsResult(page, [0, 4, 2, 6, 1, 5, 3, 7]);
  await press(page, "Interleave");
  await drawsResult(page, [0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15]);
  await field(page, "Rows").fill("2");
  await field(page, "Columns").fill("2");
  await press(page, "Transpose");
  await drawsResult(page, [0, 2, 1, 3]);
  await field(page, "Lanes per source").fill("4");
  await press(page, "RGB split");
  await drawsResult(page, [0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11]);
  await page.reload();
  await drawsResult(page, [0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11]);
});

flow("mistakes show beside their field while typing, and go when mended", {}, async (page) => {
  await page.goto("/?target=aie2p&element=i16&mask=1,0");
  const mistakeAt = async (control, pattern) => {
    await eventually(() => page.locator("#mistake").innerText(), pattern);
    assert.equal(await control.getAttribute("aria-describedby"), "mistake");
  };
  for (const [text, pattern] of [
    ["1,0,9", /index 9 at lane 2/],
    ["1,0,q", /column 5/],
    ["reverse(src0", /column 13/],
    ["", /Type a mask/],
  ]) {
    await box(page).clear();
    await box(page).pressSequentially(text);
    await mistakeAt(box(page), pattern);
  }
  await box(page).fill("1,0");
  await page.locator("#mistake").waitFor({ state: "hidden" });
  await openOptions(page);
  await field(page, "Without").fill("shufle");
  await mistakeAt(field(page, "Without"), /unknown instruction "shufle"/);
});

flow("a compiler's lines fill in the form", {}, async (page) => {
  await page.goto(REVERSAL);
  await box(page).fill(`${shuffleLine("low", [0, 4, 1, 5])}\n${shuffleLine("high", [2, 6, 3, 7])}`);
  await box(page).press("Enter");
  await drawsResult(page, [0, 4, 1, 5]);
  assert.equal(await field(page, "Element").inputValue(), "f32");
  await page.getByRole("button", { name: /line 2/ }).click();
  await drawsResult(page, [2, 6, 3, 7]);
  await shows(page, "src0 is %a, src1 is %b");
  await ask(page, "1,0");
  await drawsResult(page, [1, 0]);
  assert.equal(await field(page, "Element").inputValue(), "i16");
});

flow("lanes are wired by clicking, and by keys", {}, async (page) => {
  await page.goto("/?target=aie2p&element=i32&mask=0,1,2,3");
  await page.getByText("Wire lanes by clicking").click();
  await press(page, "Lane 3");
  await press(page, "Zero");
  await page.getByRole("button", { name: "Wire lane 3" }).click();
  for (const key of ["Tab", "Home", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  assert.equal(await box(page).inputValue(), "3,-2,2,1");
  await press(page, "Find a program");
  await drawsResult(page, [3, "Z", 2, 1]);
});

flow("the AArch64 targets are asked and drawn like any other", {}, async (page) => {
  await page.goto("/?target=neon&element=i32&mask=1,0,3,2");
  await drawsResult(page, [1, 0, 3, 2]);
  assert.match(await page.locator(".stage .caption").last().textContent(), /v0 = rev src0/);
  await field(page, "Target").selectOption("sve 256");
  await press(page, "Reverse");
  await drawsResult(page, reversed(8));
  assert.match(page.url(), /target=sve&vector_bits=256/);
  await page.reload();
  await shows(page, "shortest possible");
  assert.equal(await field(page, "Target").inputValue(), "sve 256");
});

flow("typing records no misses in the cache", { flags: [] }, async (page, server) => {
  await page.goto("/?view=check");
  await shows(page, "Proven");
  const checked = page.waitForResponse("**/v1/read");
  await box(page).fill("rotate(src0, 5)");
  await checked;
  await box(page).fill("1,q");
  await page.locator("#mistake").waitFor();
  assert.equal(await server.metric("lanewright_cache_misses_total"), 0);
});
