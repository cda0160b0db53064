import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { eventually, flow } from "./harness.js";
import { drawsResult, field, press, REVERSAL, range, scrambled, shows, typeOver } from "./parts.js";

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
      await field(page, "Program, as JSON or assembly").fill(
        JSON.stringify({ steps, result: "mine" }),
      );
      await press(page, "Check the program");
    };
    await check(4);
    await shows(page, "Wrong at lane 2");
    assert.equal(await page.locator(".wrong").getAttribute("aria-label"), "Result lane 2");
    await shows(page, "Result lane 2 holds source lane 3");
    await check(64);
    await shows(page, /Step 1: .*outside 1\.\.63/);
  },
);

flow("the atlas draws every mode of each target, with its names", {}, async (page) => {
  const modes = () => page.getByRole("heading", { name: /^shuffle / }).count();
  await page.goto("/?view=atlas");
  await eventually(modes, 56);
  await field(page, "Target").selectOption("aie2");
  await eventually(modes, 48);
  await field(page, "Name or meaning").fill("t32_4x4");
  const plate = page.locator(".plate:visible");
  assert.match(await plate.textContent(), /C\+\+.*T32_4x4/);
  assert.match(await plate.textContent(), /MLIR.*t32_4x4/);
  const transposed = range(16, (lane) => `${(lane % 4) * 4 + Math.floor(lane / 4)}`);
  assert.deepEqual(
    await plate.locator(".register").last().locator(".cell").allTextContents(),
    transposed,
  );
  await field(page, "Target").selectOption("neon");
  await shows(page, "No instruction matches");
  await field(page, "Name or meaning").fill("zip1");
  await shows(page, /[1-9] instructions/);
  assert.match(await plate.first().textContent(), /C\+\+vzip1q_u\d+.*Assemblyzip1 /);
  for (const [words, title] of [
    ["interleave i16", /^zip1 /],
    ["reverse", /^rev /],
  ]) {
    await typeOver(field(page, "Name or meaning"), words);
    assert.ok((await plate.getByRole("heading").allTextContents()).some((one) => title.test(one)));
  }
});

flow(
  "the cache is filtered, sorted and paged, and a row opens",
  { flags: [] },
  async (page, server) => {
    await page.goto("/?view=cache");
    await shows(page, "Nothing is cached yet");
    await shows(page, "lanewright warm");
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
    const next = page.getByRole("button", { name: "Next" });
    await next.evaluate((button) => button.scrollIntoView());
    const before = await next.boundingBox();
    await next.click();
    await shows(page, "26–31 of 31 answers");
    assert.equal((await next.boundingBox()).y, before.y);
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
    await field(page, "POST /v1/sequences/stream").getByRole("link", { name: "Request" }).click();
    assert.match(
      await page.locator(":focus").innerText(),
      /source_lanes\s+integer\s+Lanes in each/,
    );
  },
);

flow(
  "each route has a link, its errors, and a curl command that runs",
  { flags: [] },
  async (page) => {
    await page.goto("/?view=api#verify_program");
    const verify = field(page, "POST /v1/verify");
    await eventually(async () => Math.abs(Math.round((await verify.boundingBox()).y)), 0);
    assert.match(await verify.innerText(), /"result": "equivalent".*401.*503.*solver_timeout/s);
    // Backwards, so that no command leans on the first one having run.
    for (const command of (await page.locator(".example pre").allTextContents()).reverse()) {
      execFileSync("sh", ["-ec", command.replaceAll("curl ", "curl --fail --silent ")]);
    }
    await page.locator(".contents").getByText("GET /v1/targets").click();
    assert.match(page.url(), /#list_targets$/);
  },
);

flow(
  "a cached row tells what it is, and opens as it was asked",
  { flags: [] },
  async (page, server) => {
    const reversal = { target: "aie2p", element: "f32", mask: [3, 2, 1, 0] };
    const { key } = await server.post("/v1/sequences", reversal);
    await server.post("/v1/sequences", {
      ...reversal,
      profile: "loom",
      objective: "bytes",
      carrier: "accumulator",
    });
    await page.goto("/?view=cache");
    const rows = () => field(page, "Cached answers").innerText();
    await eventually(rows, /reverse\s+3,2,1,0\s+4 lanes of i32\s+vector\s+ops\s+v1/);
    await eventually(rows, /accumulator\s+bytes\s+loom/);
    await field(page, "Cached answers").getByText(key.slice(0, 12)).click();
    await drawsResult(page, [3, 2, 1, 0]);
    await shows(page, "4 lanes of i32 · reverse");
  },
);

flow(
  "a wrong program's drawing parts what is held from what is wanted",
  { viewport: { width: 420, height: 800 } },
  async (page) => {
    const [right, steps] = [
      range(32),
      JSON.stringify({
        steps: [{ id: "both", op: "concat", args: ["src0", "src0"] }],
        result: "both",
      }),
    ];
    const results = JSON.stringify([right, right.with(31, 0)]);
    await page.goto(`/?view=check&target=aie2p&element=i16&results=${results}&program=${steps}`);
    await shows(page, "Wrong at lane 31 of result 1");
    const lastLane = (title) =>
      page.locator(".results .register", { hasText: title }).locator(".cell").last().textContent();
    assert.equal(await lastLane("result 1 = src0"), "31");
    assert.equal(await lastLane("wanted in result 1"), "0");
    await eventually(async () => (await page.locator(".wrong").boundingBox()).x < 400, true);
  },
);
