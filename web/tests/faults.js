import assert from "node:assert/strict";
import { eventually, flow, startServer } from "./harness.js";
import {
  ask,
  box,
  drawsResult,
  enterToken,
  field,
  press,
  program,
  shows,
  typeOver,
} from "./parts.js";

const LINK = "/?target=aie2p&element=i16&mask=1,0,1";

flow("a link with a misspelt field is refused by name", {}, async (page) => {
  await page.goto(`${LINK}&carier=accumulator`);
  await shows(page, "unknown field `carier`");
  assert.equal(await page.locator(".headline").count(), 0);
});

flow("a link takes u and z, and a value that no menu has is refused", {}, async (page) => {
  await page.goto("/?target=aie2p&element=i16&mask=3,2,u,z");
  await drawsResult(page, [3, 2, "", "Z"]);
  await page.goto(`${LINK}&carrier=pigeon`);
  await shows(page, /^Carrier: .*pigeon/);
  assert.equal(await page.locator(".headline").count(), 0);
});

flow(
  "mistakes are told in the page's words, at places that the user sees",
  { refused: /400/ },
  async (page) => {
    await page.goto("/?view=check");
    const notice = () => page.locator(".notice p").innerText();
    for (const [text, wanted] of [
      [
        '{"steps": [],\n "result": src0}',
        "Your program: JSON cannot have “s” at line 2, column 12",
      ],
      ['{"steps": [', /^Your program: this JSON ends too soon/],
      ["[]", /^Your program: give an object/],
      ["null", /^Your program: line 1: cannot follow `null`/],
      ['{"request": 7, "program": {}}', /“request” is not an object$/],
      ['{"steps": [{"id": "a"}], "result": "a"}', /^Step 1: (?!.*column)/],
    ]) {
      await typeOver(program(page), text);
      await press(page, "Check the program");
      await eventually(notice, wanted);
    }
    await typeOver(program(page), '{"request": null, "program": {"steps": [], "result": "src0"}}');
    await press(page, "Check the program");
    await shows(page, "Wrong at lane 0");

    const mistake = () => page.locator("#mistake").innerText();
    await typeOver(box(page), "3,2,9,z");
    await eventually(mistake, /^index 9 .*“Lanes per source” and “Sources”/);
    await typeOver(field(page, "Lanes per source"), "1e");
    await eventually(mistake, /^Lanes per source: “1e” is not a count/);
  },
);

flow("users' text stays text", {}, async (page) => {
  const markup = "<img id=planted>";
  await page.goto(`${LINK}&without=${encodeURIComponent("<b>")}`);
  await shows(page, 'unknown instruction "<b>"');
  await page.goto(`/?view=${encodeURIComponent(markup)}`);
  await shows(page, markup);
  const steps = [{ id: markup, op: "shift", args: ["src0", "src0"], bytes: 2 }];
  const program = encodeURIComponent(JSON.stringify({ steps, result: markup }));
  const response = await page.goto(`${LINK}&view=check&program=${program}`);
  await shows(page, `${markup}[1]`);
  assert.equal(await page.locator("#planted").count(), 0);
  const policy = response.headers()["content-security-policy"];
  assert.match(policy, /default-src 'none'.*frame-ancestors 'none'/);
  assert.doesNotMatch(policy, /unsafe/);
});

flow(
  "a stopped server is reported, and nothing typed is lost",
  { flags: [], refused: /ERR_CONNECTION/ },
  async (page, server, t) => {
    await page.goto(LINK);
    await page.getByRole("tabpanel").locator("pre").waitFor();
    await drawsResult(page, [1, 0, 1]);
    await server.stop();
    await ask(page, "0,0,1");
    await shows(page, "The server does not answer");
    assert.equal(await box(page).inputValue(), "0,0,1");
    assert.equal(await page.locator(".headline").count(), 0);

    const restarted = await startServer({ listen: new URL(server.url).host });
    t.after(() => restarted.stop());
    await press(page, "Try again");
    await drawsResult(page, [0, 0, 1]);
  },
);

const TOKEN = "page-test-token";

flow(
  "a server with tokens asks for one, and then works",
  { flags: ["--token", TOKEN], refused: /401/ },
  async (page) => {
    await page.goto(LINK);
    await enterToken(page, "a-wrong-one");
    await shows(page, "token is not valid");
    await enterToken(page, TOKEN);
    await drawsResult(page, [1, 0, 1]);
    await page.reload();
    await page.getByRole("tab", { name: "curl" }).click();
    await shows(page, "Bearer $LANEWRIGHT_TOKEN");
    assert.ok(!(page.url() + (await page.content())).includes(TOKEN));
  },
);
