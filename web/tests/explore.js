import assert from "node:assert/strict";
import { eventually, flow } from "./harness.js";
import { drawsResult, field, press, REVERSAL, range, scrambled, shows } from "./parts.js";

flow(
  "a pasted program is proven, or its wrong lane is marked",
  { refused: /400/ },
  async (page) => {
    await page.goto(REVERSAL);
    await page.getByText("Edit this program and check it").click();
    await shows(page, "Proven: it gives these lanes");

    await page.goto("/?view=check&target=aie2p&element=i32&mask=1,2,0,4&source_lanes=16");
    const check = async (bytes) => {
      const steps = [{ id: "mine", op: "shift", args: ["src0", "src0"], bytes }];
      await field(page, "Program, as JSON").fill(JSON.stringify({ steps, result: "mine" }));
      await press(page, "Check the program");
    };
    await check(4);
    await shows(page, "Wrong at lane 2");
    assert.equal(await page.locator(".wrong").getAttribute("aria-label"), "Result lane 2");
    await shows(page, "Result lane 2 holds source lane 3");
    await check(64);
    await shows(page, /steps\[0\].*outside 1\.\.63/);
  },
);

flow("the atlas draws every mode of each target, with its names", {}, async (page) => {
  const modes = () => page.getByRole("heading", { name: /^shuffle / }).count();
  await page.goto("/?view=atlas");
  await eventually(modes, 56);
  await field(page, "Target").selectOption("aie2");
  await eventually(modes, 48);
  await field(page, "Name").fill("t32_4x4");
  const plate = page.locator(".plate:visible");
  assert.match(await plate.textContent(), /C\+\+.*T32_4x4/);
  assert.match(await plate.textContent(), /MLIR.*t32_4x4/);
  const transposed = range(16, (lane) => `${(lane % 4) * 4 + Math.floor(lane / 4)}`);
  assert.deepEqual(
    await plate.locator(".register").last().locator(".cell").allTextContents(),
    transposed,
  );
  await field(page, "Target").selectOption("neon");
  await shows(page, "No instruction has such a name");
  await field(page, "Name").fill("zip1");
  await shows(page, /[1-9] instructions/);
  assert.match(await plate.first().textContent(), /C\+\+vzip1q_u\d+Assemblyzip1 v/);
});

flow(
  "the cache is filtered, sorted and paged, and a row opens",
  { flags: [] },
  async (page, server) => {
    await page.goto("/?view=cache");
    await shows(page, "Nothing is cached yet");
    const quick = (target, mask) => ({
      target,
      element: "i8",
      mask,
      source_lanes: 64,
      effort: "quick",
    });
    const requests = [
      ...range(30, (lane) => quick("aie2p", [lane + 1])),
      quick("aie2", scrambled(64, 3)),
    ];
    const hard = (await server.post("/v1/batch", { requests })).answers.at(-1);
    await page.reload();

    const keys = () => field(page, "Cached answers").getByRole("link").allTextContents();
    await shows(page, "1–25 of 31 answers");
    assert.deepEqual(await page.locator(".histogram dd").allTextContents(), ["30", "1"]);
    await page.getByRole("table", { name: "Furthest" }).getByText(hard.key.slice(0, 12)).waitFor();
    await press(page, "Next");
    await shows(page, "26–31 of 31 answers");
    await field(page, "Sort by").selectOption("ops");
    await eventually(async () => (await keys())[0], hard.key.slice(0, 12));
    await field(page, "Status").selectOption("optimal");
    await shows(page, "of 30 answers");
    await field(page, "Target").selectOption("aie2");
    await shows(page, "No cached answer matches");
    await page.goBack();
    await shows(page, "of 30 answers");
    await page.getByText(hard.key.slice(0, 12)).click();
    await drawsResult(page, scrambled(64, 3));
  },
);

flow(
  "the API reference lists every route and type of the OpenAPI document",
  {},
  async (page, server) => {
    const { paths, components } = await (await fetch(`${server.url}/openapi.json`)).json();
    const routes = Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
    );
    await page.goto("/?view=api");
    await eventually(
      async () => (await page.locator("h2").allTextContents()).sort(),
      [...routes, ...Object.keys(components.schemas)].sort(),
    );
    await field(page, "POST /v1/sequences/stream").getByRole("button", { name: "Request" }).click();
    assert.match(
      await page.locator(":focus").innerText(),
      /source_lanes\s+integer\s+Lanes in each/,
    );
  },
);
