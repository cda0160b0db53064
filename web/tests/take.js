import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { dirname } from "node:path";
import { BINARY, flow } from "./harness.js";
import { press, REVERSAL, shows, tabText, z3Says } from "./parts.js";

const permissions = ["clipboard-read", "clipboard-write"];

flow(
  "each language has a tab with the server's code, and Copy copies it",
  { permissions },
  async (page, server) => {
    const tabs = { cpp: "C++", llvm: "LLVM IR", mlir: "MLIR", loom: "Loom", asm: "Assembly" };
    const request = { target: "aie2p", element: "i16", shape: "reverse(src0)", source_lanes: 32 };
    const { code } = await server.post("/v1/sequences", { ...request, emit: Object.keys(tabs) });
    await page.goto(REVERSAL);
    for (const [format, name] of Object.entries(tabs)) {
      assert.equal(await tabText(page, name), code[format]);
    }
    await press(page, "Copy");
    await shows(page, "Copied");
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), code.asm);
  },
);

flow(
  "the curl and lanewright commands give the same answer in a shell",
  {},
  async (page, server) => {
    const env = { ...process.env, PATH: `${dirname(BINARY)}:${process.env.PATH}` };
    const run = (command) =>
      JSON.parse(
        execFileSync("sh", ["-c", command], { env, cwd: server.directory, stdio: "pipe" }),
      );
    for (const link of [
      REVERSAL,
      "/?target=aie2&element=i32&mask=-1,0,zero&without=shuffle:40,broadcast:64",
      '/?target=neon&element=i16&source_lanes=8&shape=rotate(src0,n)&parameters={"n":{"min":0,"max":7}}',
      '/?target=sve&vector_bits=128&element=i32&source_lanes=4&results=[[1,0],"reverse(src0)"]',
    ]) {
      await page.goto(link);
      const { key } = JSON.parse(await tabText(page, "JSON"));
      assert.equal(run(await tabText(page, "curl")).key, key);
      const solve = await tabText(page, "lanewright");
      assert.equal(run(solve.replace("solve", "solve --json --cache bypass")).key, key);
    }
  },
);

flow("the proof downloads as SMT-LIB that z3 accepts", {}, async (page) => {
  await page.goto(REVERSAL);
  assert.equal(await z3Says(page), "unsat\n");
});
