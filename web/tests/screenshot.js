// Takes the README's picture of the page.

import { fileURLToPath } from "node:url";
import { startBrowser, startServer } from "./harness.js";

const server = await startServer();
const browser = await startBrowser();
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  await page.goto(server.url);
  await page.locator(".results").waitFor();
  const { y, height } = await page.getByRole("region", { name: "How it works" }).boundingBox();
  await page.screenshot({
    path: fileURLToPath(new URL("../../docs/page.png", import.meta.url)),
    fullPage: true,
    clip: { x: 0, y: 0, width: 1280, height: y + height + 8 },
  });
} finally {
  await Promise.all([browser.close(), server.stop()]);
}
