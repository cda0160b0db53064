import assert from "node:assert/strict";
import { eventually, flow } from "./harness.js";
import { drawsResult, field, press, REVERSAL, range, scrambled, shows } from "./parts.js";

const story = (page) => () => page.locator(".story").innerText();
const traced = (page) => page.locator(".stage .on-path").allTextContents();

flow("hovering or focusing a result lane traces it through every step", {}, async (page) => {
  await page.goto(REVERSAL);
  await field(page, "Result lane 3").hover();
  await eventually(story(page), /^Result lane 3 holds source lane 28: v\d\[3\] ← .*src0\[28\]$/);
  const labels = await traced(page);
  assert.ok(labels.length >= 3 && labels.every((label) => label.startsWith("28")), `${labels}`);

  await page.mouse.move(0, 0);
  await field(page, "Step forward").focus();
  for (const key of ["Tab", "End", "ArrowLeft"]) await page.keyboard.press(key);
  await eventually(story(page), /^Result lane 30 holds source lane 1:/);
});

flow("predicate lanes are traced through their selects and compares", {}, async (page) => {
  await page.goto("/?target=aie2p&element=i1&mask=2,0,1");
  await field(page, "Result lane 0").focus();
  await eventually(story(page), /← src0\[2\]$/);
});

flow("the program steps forward and back", {}, async (page) => {
  await page.goto(REVERSAL);
  const captions = () => page.locator(".stage .caption title").allTextContents();
  await press(page, "Step forward");
  await shows(page, /Step 1 of \d/);
  assert.match((await captions()).join("|"), /^src0 \|v0 = [^|]*$/);
  await press(page, "Step forward");
  await shows(page, /Step 2 of \d/);
  await press(page, "Step back");
  await press(page, "Step back");
  await shows(page, "Whole program");
});

flow("128 lanes and dozens of steps stay legible, with the result in view", {}, async (page) => {
  const mask = scrambled(128, 1);
  await page.goto(`/?target=aie2p&element=i8&mask=${mask}`);
  await drawsResult(page, mask);
  assert.ok((await page.locator(".stage .register").count()) > 40);
  const sheet = await page.locator(".sheet").boundingBox();
  const last = await field(page, "Result lane 127").boundingBox();
  assert.ok(last.y + last.height <= sheet.y + sheet.height && sheet.height < 900);
  const overflowing = await page.$$eval(".results .cell", (cells) =>
    cells.filter(({ children: [rect, text] }) => text.getBBox().width > rect.getBBox().width),
  );
  assert.equal(overflowing.length, 0);
  assert.ok(last.width >= 15, `a cell is ${last.width} px wide`);
});

flow("the verdict gives the answer's status, costs and schedule", {}, async (page, server) => {
  const request = { target: "aie2p", element: "i16", mask: [1, 0, 1] };
  const { cost, baseline } = await server.post("/v1/sequences", request);
  await page.goto("/?target=aie2p&element=i16&mask=1,0,1");
  await eventually(() => page.locator(".headline").textContent(), "1 op shortest possible");
  const figures = ["ops", "throughput", "cycles", "bytes"].flatMap((measure) => {
    const trips = measure === "throughput" ? 100 : 1;
    return [`${cost[measure] / trips}`, `${baseline[measure] / trips} baseline`];
  });
  assert.deepEqual(await page.locator(".comparison dd").allTextContents(), figures);
  await eventually(() => field(page, "Bundles").locator("tbody tr").count(), cost.cycles);
});

flow(
  "a link searches quickly; searching harder streams, and stops on Cancel",
  { flags: [] },
  async (page, server) => {
    await page.goto(`/?target=aie2p&element=i8&mask=${scrambled(64, 2)}&effort=thorough`);
    await shows(page, /best known: at least \d+/);
    assert.equal(await server.metric('lanewright_searches_total{effort="quick"}'), 1);
    assert.equal(await server.metric("lanewright_searches_total"), 1);

    const shown = Number.parseInt(await page.locator(".headline").textContent(), 10);
    await page.evaluate(() => {
      window.reported = [];
      const note = () =>
        window.reported.push(/best so far (\d+)/.exec(document.body.textContent)?.[1]);
      new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
    });
    await press(page, "Search harder");
    await shows(page, /best so far \d+ ops, at least \d+/);
    assert.ok(Math.max(...(await page.evaluate(() => window.reported.filter(Boolean)))) <= shown);
    await page.keyboard.press("Enter");
    await eventually(() => server.metric("lanewright_abandoned_searches_total"), 1);
    await page.getByRole("button", { name: "Search harder" }).waitFor();
  },
);

flow(
  "the theme follows the system, or the user's lasting choice",
  { colorScheme: "dark" },
  async (page) => {
    const isDark = () =>
      page.evaluate(
        () => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)) < 99,
      );
    await page.goto("/");
    assert.equal(await isDark(), true);
    await field(page, "Theme").selectOption("light");
    await page.reload();
    assert.equal(await isDark(), false);
  },
);

flow(
  "no view overflows a narrow window",
  { viewport: { width: 375, height: 700 } },
  async (page) => {
    await page.goto("/");
    await drawsResult(page, range(32).reverse());
    for (const view of ["Solve", "Check mine", "Compare", "Atlas", "Cache", "API"]) {
      await page.getByRole("navigation").getByText(view).press("Enter");
      await eventually(() => page.locator(".waiting").count(), 0);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375, view);
    }
  },
);
