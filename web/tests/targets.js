// The page offers whatever /v1/targets lists.

import assert from "node:assert/strict";
import { eventually, flow } from "./harness.js";
import {
  ask,
  drawsResult,
  field,
  headlines,
  press,
  program,
  queried,
  shows,
  typeOver,
} from "./parts.js";

flow("a choice of CPU ranks programs by throughput", {}, async (page, server) => {
  await page.goto("/?target=neon&element=i32&mask=1,0,3,2");
  await field(page, "CPU").selectOption("neoverse-v2");
  await press(page, "Find a program");
  const request = { target: "neon", cpu: "neoverse-v2", element: "i32", mask: [1, 0, 3, 2] };
  const { cost } = await server.post("/v1/sequences", request);
  await eventually(headlines(page), [`${cost.throughput / 100} cycles a trip fastest possible`]);
  await field(page, "Target").selectOption("aie2");
  await press(page, "Find a program");
  await eventually(queried(page, "cpu"), null);
});

flow("pasted assembly is shown with its cost beside ours", {}, async (page) => {
  await page.goto("/?target=neon&element=i32&mask=0,0");
  await page
    .locator("textarea")
    .first()
    .fill("rev64 v0.4s, v0.4s\next v0.16b, v0.16b, v0.16b, #8\ntbl v1.16b, {v2.16b}, v3.16b");
  await press(page, "Find a program");
  await shows(page, "It can be improved.");
  await shows(page, "Not understood: 1 other operation");
  await drawsResult(page, [3, 2, 1, 0]);
});

flow("one permutation is shown on every target", {}, async (page, server) => {
  await page.goto("/?target=aie2p&element=i32&mask=0,0");
  await page.getByText("See it on every target").click();
  await shows(page, "From 2 lanes of i32");
  await ask(page, "1,0,3,2");
  await shows(page, "From 4 lanes of i32");
  await eventually(() => page.locator(".waiting").count(), 0);
  const { targets } = await (await fetch(`${server.url}/v1/targets`)).json();
  const rows = await field(page, "Every target").locator("tbody tr").allInnerTexts();
  for (const { name, cpu = "" } of targets) {
    assert.ok(
      rows.some((row) => new RegExp(`^${name}\\b.*${cpu}.*(possible|best known)`).test(row)),
      `${name} ${cpu}`,
    );
  }
  assert.match(
    rows.find((row) => row.startsWith("neon")),
    /128\s+1\s.*1 rev$/,
  );
  await page.getByRole("link", { name: "sve 256" }).click();
  await drawsResult(page, [1, 0, 3, 2]);
});

flow("assembly that is typed into Check mine is judged and drawn", {}, async (page) => {
  await page.goto("/?view=check&target=neon&element=i32&mask=1,0,3,2");
  await typeOver(program(page), "rev64 v0.4s, v0.4s");
  await press(page, "Check the program");
  await shows(page, "Proven");
  await drawsResult(page, [1, 0, 3, 2]);
  await ask(page, "1,0,2,3");
  await shows(page, "Wrong at lane 2");
});

flow("a loop's body is drawn for the parameters that it has", {}, async (page) => {
  const parameters = JSON.stringify({ n: { min: 1, max: 3 } });
  const shape = "concat(reverse(src0),slice(src0,n,1,32))";
  const query = new URLSearchParams({ shape, parameters, source_lanes: 40, form: "loops" });
  await page.goto(`/?target=neon&element=i32&${query}`);
  await drawsResult(page, [3, 2, 1, 0]);
  await field(page, "Loop nest").selectOption({ index: 1 });
  // The drawing starts at n = 2.
  await drawsResult(page, [2, 3, 4, 5]);
});
