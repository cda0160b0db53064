// Answers that are more than one fixed program: wide, looped, in a free order, or run-time.

import assert from "node:assert/strict";
import { eventually, flow } from "./harness.js";
import { ask, drawsResult, field, openOptions, press, range, shows, z3Says } from "./parts.js";

const rotated = (lanes, by) => range(lanes, (lane) => (lane + by) % lanes);
const riffled = (lanes, from) => range(lanes, (lane) => (lane >> 1) + (lane % 2) * from);

flow("a wide answer lists its tiles, and draws one in the widest lanes", {}, async (page) => {
  await page.goto("/?target=aie2p&element=i32&shape=reverse(src0)&source_lanes=8192");
  await shows(page, "too large to draw");
  assert.match(await field(page, "Tiles").innerText(), /1 → 1\s+512\s+1\s+shortest/);
  await drawsResult(page, range(16).reverse());
  await page.getByRole("tabpanel").locator("pre").waitFor();
});

flow("each nest of a loop form is written out, drawn and proven", {}, async (page) => {
  await page.goto("/?target=aie2p&element=i32&mask=1,0");
  await openOptions(page);
  await field(page, "Form").selectOption("loops");
  await field(page, "Lanes per source").fill("1604");
  await press(page, "Interleave");
  await shows(page, /for i0 < 100:\s+src0 = load source0/);
  await drawsResult(page, riffled(32, 16));
  await field(page, "Loop nest").selectOption({ index: 1 });
  await drawsResult(page, [...riffled(8, 16), ...Array(8).fill("")]);
  await field(page, "Bundles").waitFor();
  assert.equal(await z3Says(page), "unsat\nunsat\n");
});

flow("a free order is reported, drawn, proven and checked", {}, async (page, server) => {
  await server.post("/v1/sequences", { target: "neon", element: "i32", mask: [1, 0, 3, 2] });
  await page.goto("/?target=neon&element=i32&mask=1,2,3,0&order=any");
  await shows(page, "come in this order: 3, 0, 1, 2");
  await drawsResult(page, [0, 1, 2, 3]);
  assert.equal(await z3Says(page), "unsat\n");
  await page.getByText("Edit this program and check it").click();
  await shows(page, "Proven: it gives");
  await field(page, "Lane order").selectOption("shared");
  await press(page, "Check the program");
  await eventually(() => page.url(), /order=shared.*chosen_order=/);
  await shows(page, "Proven: it gives");
});

flow("a run-time operand is drawn for any value in its range", {}, async (page) => {
  await page.goto("/?target=aie2p&element=i32&mask=1,0");
  await press(page, "Run-time rotate");
  await drawsResult(page, rotated(16, 1));
  await field(page, "Drawn for n =").fill("5");
  await drawsResult(page, rotated(16, 5));
  await field(page, "Result lane 2").focus();
  await shows(page, /holds source lane 7: .* ← src0\[7\]/);
  assert.match(await z3Says(page), /^(unsat\n)+$/);

  await openOptions(page);
  await field(page, "Run-time parameters").fill("n=3");
  await eventually(() => page.locator("#mistake").innerText(), /such as n=0\.\.15/);
  await field(page, "Run-time parameters").fill("n=2..9");
  await press(page, "Find a program");
  await drawsResult(page, rotated(16, 3));
  await page.reload();
  await drawsResult(page, rotated(16, 3));
  await ask(page, "1,1,0");
  await drawsResult(page, [1, 1, 0]);
});

flow("a program is drawn for the value that refutes it", {}, async (page) => {
  const parameters = { n: { min: 1, max: 15 } };
  const bytes = { parameter: "n", times: 4, mask: 31 };
  const steps = [{ id: "v0", op: "shift_by", args: ["src0", "src0"], bytes }];
  const request = "target=aie2p&element=i32&source_lanes=16&shape=rotate(src0,n)";
  const [ranges, program] = [parameters, { steps, result: "v0" }].map((it) => JSON.stringify(it));
  await page.goto(`/?view=check&${request}&parameters=${ranges}&program=${program}`);
  await shows(page, "when n is 8");
  assert.equal(await field(page, "Drawn for n =").inputValue(), "8");
});

flow("one program for every SVE length can be asked for", {}, async (page) => {
  await page.goto("/?target=neon&element=i32&mask=1,0");
  await field(page, "Target").selectOption("sve any length");
  await press(page, "Reverse");
  await drawsResult(page, [3, 2, 1, 0]);
  assert.match(page.url(), /target=sve&scalable=true/);
  await page.reload();
  await shows(page, "shortest possible");
  assert.equal(await field(page, "Target").inputValue(), "sve any length");
});
