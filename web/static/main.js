// Shows the view that the address names, and keeps the header in step.

import { currentQuery, remember, requestIn } from "./address.js";
import { html } from "./dom.js";
import { askForToken } from "./token.js";
import { atlasView } from "./views/atlas.js";
import { cacheView } from "./views/cache.js";
import { checkView } from "./views/check.js";
import { referenceView } from "./views/reference.js";
import { solveView } from "./views/solve.js";
import { load } from "./widgets.js";

/** @import { Child } from "./dom.js" */

/** @type {Record<string, (query: URLSearchParams, left: AbortSignal) => Promise<Child>>} */
const VIEWS = {
  solve: (query, left) => solveView(requestIn(query), left),
  check: checkView,
  atlas: atlasView,
  cache: cacheView,
  api: referenceView,
};

const THEME_KEY = "lanewright-theme";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const theme = /** @type {HTMLSelectElement} */ (document.querySelector("#theme"));
let visit = new AbortController();

function show() {
  visit.abort();
  visit = new AbortController();
  const query = currentQuery();
  const name = query.get("view") ?? "solve";
  for (const link of document.querySelectorAll("nav a")) {
    const isCurrent = link.getAttribute("data-view") === name;
    link.ariaCurrent = isCurrent ? "page" : null;
    if (isCurrent) document.title = `${link.textContent} · lanewright`;
  }
  const missing = async () => html("p", { class: "empty" }, `There is no view named “${name}”.`);
  load(main, () => (Object.hasOwn(VIEWS, name) ? VIEWS[name] : missing)(query, visit.signal));
}

/**
 * Follows a link to another view without loading the page again.
 * @param {MouseEvent} event
 */
function follow(event) {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
  if (link?.pathname !== location.pathname || opensElsewhere) return;
  event.preventDefault();
  remember(link.href);
  show();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
}

function applyTheme() {
  document.documentElement.dataset.theme = theme.value;
  localStorage.setItem(THEME_KEY, theme.value);
}

theme.value = localStorage.getItem(THEME_KEY) ?? "";
theme.addEventListener("change", applyTheme);
document.querySelector("#token")?.addEventListener("click", () => askForToken(show));
document.addEventListener("click", follow);
addEventListener("popstate", show);
applyTheme();
show();
