// The real server and a real Chromium, for the tests and for the README's screenshot.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const BINARY =
  process.env.LANEWRIGHT_BINARY ??
  fileURLToPath(new URL("../../target/debug/lanewright", import.meta.url));

/** With `PAGE_FROM_DISK` set, the page's files come from here, so an edit needs no new binary. */
const STATIC = fileURLToPath(new URL("../static/", import.meta.url));

const PATIENCE_MS = Number(process.env.PAGE_PATIENCE_MS ?? 30_000);

/** Starts a server with an empty cache, on a free port unless `listen` names one. */
export async function startServer({ flags = [], listen = "127.0.0.1:0" } = {}) {
  const directory = mkdtempSync(join(tmpdir(), "lanewright-page-"));
  const args = ["serve", "--listen", listen, "--db", join(directory, "cache.db"), ...flags];
  // In a test build, a thorough search then idles until it is stopped.
  const env = { LANEWRIGHT_FAULT: "stall", LANEWRIGHT_LOG_LEVEL: "error" };
  const child = spawn(BINARY, args, { env, stdio: ["ignore", "pipe", "inherit"] });
  const exit = once(child, "exit");
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exit]);
  const [url] = /http:\S+/.exec(line) ?? assert.fail("the server did not start");
  return {
    url,
    directory,
    async post(path, body) {
      const response = await fetch(url + path, { method: "POST", body: JSON.stringify(body) });
      assert.equal(response.status, 200);
      return response.json();
    },
    /** The sum of the samples whose line starts with `prefix`. */
    async metric(prefix) {
      const lines = (await (await fetch(`${url}/metrics`)).text()).split("\n");
      const samples = lines.filter((line) => line.startsWith(prefix));
      return samples.reduce((sum, line) => sum + Number(line.split(" ").pop()), 0);
    },
    async stop() {
      child.kill("SIGKILL");
      await exit;
      rmSync(directory, { recursive: true, force: true });
    },
  };
}

export function startBrowser() {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  return chromium.launch({ executablePath });
}

/** What the tests share: a browser, and a server with no special settings. */
export const shared = {};

export function shareBrowserAndServer() {
  before(async () => {
    shared.server = await startServer();
    shared.browser = await startBrowser();
  });
  after(() => Promise.all([shared.browser?.close(), shared.server?.stop()]));
}

/**
 * A test with a fresh page. It fails on an exception in the page, on a request to another host,
 * and on a console error, other than Chromium's own line for a request that `refused` expects to
 * fail. With `flags`, it has a server to itself.
 */
export function flow(name, { flags, refused, ...options }, steps) {
  test(name, async (t) => {
    const server = flags ? await startServer({ flags }) : shared.server;
    if (flags) t.after(() => server.stop());
    const viewport = { width: 1360, height: 900 };
    const context = await shared.browser.newContext({ baseURL: server.url, viewport, ...options });
    t.after(() => context.close());
    if (process.env.PAGE_FROM_DISK) {
      await context.route("**/assets/**", (route) =>
        route.fulfill({ path: STATIC + route.request().url().split("/assets/")[1] }),
      );
    }
    const page = await context.newPage();
    page.setDefaultTimeout(PATIENCE_MS);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => {
      const text = message.text();
      const isExpected = text.startsWith("Failed to load resource") && refused?.test(text);
      if (message.type() === "error" && !isExpected) faults.push(text);
    });
    page.on("request", (request) => {
      if (new URL(request.url()).origin !== server.url) faults.push(`fetched ${request.url()}`);
    });
    try {
      await steps(page, server, t);
    } finally {
      assert.deepEqual(faults, []);
    }
  });
}

/** Waits until `read` gives a value that equals `wanted`, or matches it if it is a pattern. */
export async function eventually(read, wanted) {
  const check = wanted instanceof RegExp ? assert.match : assert.deepEqual;
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(30)) {
    try {
      return check(await read(), wanted);
    } catch {}
  }
  check(await read(), wanted);
}
