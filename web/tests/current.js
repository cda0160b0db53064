// Whatever is on screen belongs to the request that the form holds.

import assert from "node:assert/strict";
import { eventually, flow } from "./harness.js";
import {
  ask,
  box,
  drawsResult,
  enterToken,
  field,
  headlines,
  openOptions,
  press,
  program,
  queried,
  REVERSAL,
  range,
  scrambled,
  shows,
  shuffleLine,
  tabText,
  typeOver,
  visit,
} from "./parts.js";

const shift = (bytes) => ({
  steps: [{ id: "v0", op: "shift", args: ["src0", "src0"], bytes }],
  result: "v0",
});

flow(
  "a token that comes late unlocks a verdict on the pasted program",
  { flags: ["--token", "secret"], refused: /401/ },
  async (page) => {
    await page.goto("/?view=check");
    await program(page).fill(JSON.stringify(shift(8)));
    await press(page, "Check the program");
    await enterToken(page, "secret");
    await eventually(headlines(page), ["Wrong at lane 0 of the result"]);
    assert.equal(await program(page).inputValue(), JSON.stringify(shift(8)));
  },
);

flow(
  "a verdict goes at the first key of an edit, and is back when that is undone",
  {},
  async (page) => {
    await page.goto("/?view=check");
    for (const control of [program(page), box(page)]) {
      await shows(page, "Proven");
      await control.press("q");
      assert.deepEqual(await headlines(page)(), []);
      await control.press("Backspace");
    }
    await shows(page, "Proven");
  },
);

flow("a pasted file fills in the form once, and then the form is judged", {}, async (page) => {
  await page.goto("/?view=check");
  const request = { target: "aie2", element: "i32", mask: [2, 3], source_lanes: 16 };
  await program(page).fill(JSON.stringify({ request, program: shift(8) }));
  await press(page, "Check the program");
  await shows(page, "Proven");
  assert.equal(await field(page, "Target").inputValue(), "aie2");
  await ask(page, "2,4");
  await shows(page, "Wrong at lane 1");
  await shows(page, "It is the form that is judged");
  await program(page).press("Space");
  assert.equal(await box(page).inputValue(), "2,4");
});

flow("a whole answer from the JSON tab is proven", {}, async (page) => {
  const loops = "/?target=neon&element=i32&shape=reverse(src0)&source_lanes=402&form=loops";
  for (const link of [REVERSAL, "/?target=neon&element=i32&mask=1,2,3,0&order=any", loops]) {
    await page.goto(link);
    const answer = await tabText(page, "JSON");
    await visit(page, "Check mine");
    await program(page).fill(answer);
    await press(page, "Check the program");
    await shows(page, "Proven: it gives");
  }
});

flow("an answer goes when the mask is mistyped or the element changes", {}, async (page) => {
  const isCleared = async () =>
    assert.equal(await page.locator(".headline, .results, pre").count(), 0);
  await page.goto("/");
  await ask(page, "3,2,u,z");
  await drawsResult(page, [3, 2, "", "Z"]);
  await ask(page, "3,2,9,z");
  await page.locator(".notice").waitFor();
  await isCleared();
  await ask(page, "3,2,u,z");
  await drawsResult(page, [3, 2, "", "Z"]);
  await field(page, "Element").selectOption("i32");
  await isCleared();
});

flow(
  "a code tab never shows another program than the headline",
  { flags: [] },
  async (page, server) => {
    const request = { target: "aie2p", element: "i8", mask: scrambled(24, 5) };
    await page.goto(`/?target=aie2p&element=i8&mask=${request.mask}`);
    const ops = async () => Number.parseInt(await page.locator(".headline").textContent(), 10);
    await tabText(page, "C++");
    const better = await server.post("/v1/sequences", request);
    assert.ok(
      better.cost.ops < (await ops()),
      "the case needs a standard search to beat a quick one",
    );
    await page.getByRole("tab", { name: "Assembly" }).click();
    await eventually(ops, better.cost.ops);
    const { code } = await server.post("/v1/sequences", { ...request, emit: ["asm"] });
    assert.equal(await tabText(page, "Assembly"), code.asm);
    await shows(page, `Whole program, ${better.cost.ops} steps`);
  },
);

flow("the schedule has each source in the register that the assembly has", {}, async (page) => {
  await page.goto("/?target=aie2p&element=i32&shape=interleave(src1,src0)");
  const places = [...(await tabText(page, "Assembly")).matchAll(/in: (src\d)\[0] (in \w+)/g)];
  assert.equal(places.length, 2);
  await shows(page, `In: ${places.map(([, source, place]) => `${source} ${place}`).join(", ")}.`);
});

flow(
  "the chosen one of several shuffles stays chosen, and a bad one is reported",
  {},
  async (page) => {
    await page.goto(REVERSAL);
    const lines = [
      shuffleLine("low", [0, 4, 1, 5]),
      shuffleLine("high", [2, 6, 3, 7]),
      shuffleLine("bad", [0, 1, 2, 99]),
    ];
    await box(page).fill(lines.join("\n"));
    await page.getByRole("button", { name: /line 2/ }).click();
    await shows(page, /line 3.* cannot be used: .*99/);
    await field(page, "Target").selectOption("neon");
    await press(page, "Find a program");
    await eventually(queried(page, "target"), "neon");
    await drawsResult(page, [2, 6, 3, 7]);
  },
);

flow("counts that the user typed outlast the shape", {}, async (page) => {
  await page.goto("/");
  await typeOver(field(page, "Lanes per source"), "8");
  await typeOver(field(page, "Sources"), "2");
  await openOptions(page);
  await typeOver(field(page, "Run-time parameters"), "n=2..5");
  await press(page, "Reverse");
  await drawsResult(page, range(8).reverse());
  await ask(page, "rotate(src0, 3)");
  await drawsResult(page, [3, 4, 5, 6, 7, 0, 1, 2]);
  await ask(page, "rotate(src1, n)");
  await shows(page, "2 × 8 lanes of i16 · n=2..5");
});

flow("counts that the page worked out do not leak into the next request", {}, async (page) => {
  await page.goto("/");
  await shows(page, "32 lanes of i16");
  await field(page, "Element").selectOption("i8");
  await press(page, "Transpose");
  await shows(page, " 16 lanes of i8");
  await press(page, "RGB split");
  await shows(page, "3 × 64 lanes of i8");
  await ask(page, "1,0");
  await shows(page, " 2 lanes of i8");
});

flow("the wiring board keeps a second source", {}, async (page) => {
  await page.goto("/?target=neon&element=i32&shape=interleave(src0,src1)");
  await page.getByText("Wire lanes by clicking").click();
  for (const lane of [7, 0, 5]) await press(page, `Lane ${lane}`);
  await press(page, "Find a program");
  await drawsResult(page, [7, 0, 5, ""]);
  await press(page, "Lane 6");
});
