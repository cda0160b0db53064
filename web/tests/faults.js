import assert from "node:assert/strict";
import { flow, startServer } from "./harness.js";
import { ask, box, drawsResult, field, press, shows } from "./parts.js";

const LINK = "/?target=aie2p&element=i16&mask=1,0,1";

flow("a link with a misspelt field is refused by name", {}, async (page) => {
  await page.goto(`${LINK}&carier=accumulator`);
  await shows(page, "unknown field `carier`");
  assert.equal(await page.locator(".headline").count(), 0);
});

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
    const enter = async (token) => {
      await press(page, "Enter a token");
      await field(page, "Access token").fill(token);
      await page.keyboard.press("Enter");
    };
    await page.goto(LINK);
    await enter("a-wrong-one");
    await shows(page, "token is not valid");
    await enter(TOKEN);
    await drawsResult(page, [1, 0, 1]);
    await page.reload();
    await page.getByRole("tab", { name: "curl" }).click();
    await shows(page, "Bearer $LANEWRIGHT_TOKEN");
    assert.ok(!(page.url() + (await page.content())).includes(TOKEN));
  },
);
