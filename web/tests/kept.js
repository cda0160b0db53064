// Nothing that the user typed, chose or scrolled to is lost by moving about.

import assert from "node:assert/strict";
import { eventually, flow } from "./harness.js";
import {
  box,
  drawsResult,
  enterToken,
  field,
  press,
  program,
  REVERSAL,
  shows,
  typeOver,
  visit,
} from "./parts.js";

flow("typed text outlasts another view, a token, Back and a reload", {}, async (page) => {
  await page.goto(REVERSAL);
  await typeOver(box(page), "3,2,");
  await visit(page, "Check mine");
  await typeOver(program(page), '{"steps": [');
  await press(page, "Token");
  await typeOver(field(page, "Access token"), "secret");
  await page.keyboard.press("Enter");
  assert.equal(await program(page).inputValue(), '{"steps": [');
  await visit(page, "Solve");
  await eventually(() => box(page).inputValue(), "3,2,");
  assert.equal(await page.locator(".headline").count(), 0);
  await page.goBack();
  await page.reload();
  assert.equal(await program(page).inputValue(), '{"steps": [');
});

flow(
  "one token unlocks every panel of the cache",
  { flags: ["--token", "secret"], refused: /401/ },
  async (page) => {
    await page.goto("/?view=cache");
    await eventually(() => page.locator(".notice").count(), 3);
    await enterToken(page, "secret");
    await shows(page, "Nothing is cached yet");
    await eventually(() => page.locator(".notice, .waiting").count(), 0);
  },
);

flow("Back keeps the atlas's filter and its scroll position", {}, async (page) => {
  await page.goto("/?view=atlas&target=neon");
  await typeOver(field(page, "Name or meaning"), "i32");
  const link = page.locator(".plate:visible", { hasText: "zip2" }).getByRole("link");
  await link.evaluate((element) => element.scrollIntoView({ block: "center" }));
  const { y } = await link.boundingBox();
  assert.ok((await page.evaluate(() => scrollY)) > 0);
  await link.click();
  await drawsResult(page, [2, 6, 3, 7]);
  await page.goBack();
  await eventually(async () => Math.round((await link.boundingBox()).y), Math.round(y));
  assert.equal(await field(page, "Name or meaning").inputValue(), "i32");
});
