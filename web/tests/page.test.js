// One process, so that every flow shares one Chromium.

import { shareBrowserAndServer } from "./harness.js";

shareBrowserAndServer();

for (const subject of [
  "ask",
  "see",
  "forms",
  "take",
  "explore",
  "targets",
  "current",
  "kept",
  "faults",
])
  await import(`./${subject}.js`);
