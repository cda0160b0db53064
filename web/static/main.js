// Shows the view that the address names, and keeps the header in step.

import { queryOf } from "./address.js";
import { html } from "./dom.js";
import { keepScroll, lastSeen, remember } from "./history.js";
import { loadTargets } from "./targets.js";
import { askForToken } from "./token.js";
import { atlasView } from "./views/atlas.js";
import { cacheView } from "./views/cache.js";
import { checkView } from "./views/check.js";
import { compareView } from "./views/compare.js";
import { referenceView } from "./views/reference.js";
import { solveView } from "./views/solve.js";
import { load } from "./widgets.js";

/** @import { Child } from "./dom.js" */

/** @type {Record<string, (query: URLSearchParams, left: AbortSignal) => Promise<Child>>} */
const VIEWS = {
  solve: solveView,
  check: checkView,
  compare: compareView,
  atlas: atlasView,
  cache: cacheView,
  api: referenceView,
};

const THEME_KEY = "lanewright-theme";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const theme = /** @type {HTMLSelectElement} */ (document.querySelector("#theme"));
let visit = new AbortController();

/** @param {URL | Location} address */
function viewOf(address) {
  return queryOf(address).get("view") ?? "solve";
}

function show() {
  visit.abort();
  visit = new AbortController();
  const [name, { signal }] = [viewOf(location), visit];
  for (const link of document.querySelectorAll("nav a")) {
    const isCurrent = link.getAttribute("data-view") === name;
    link.ariaCurrent = isCurrent ? "page" : null;
    if (isCurrent) document.title = `${link.textContent} · lanewright`;
  }
  main.replaceChildren();
  load(main, async () => {
    if (!Object.hasOwn(VIEWS, name))
      return html("p", { class: "empty" }, `There is no view named “${name}”.`);
    await loadTargets();
    return !signal.aborted && VIEWS[name](queryOf(location), signal);
  });
  keepScroll(signal);
}

/**
 * Follows a link without loading the page again. One in the header leads to its view as it was left.
 * @param {MouseEvent} event
 */
function follow(event) {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
  if (link?.pathname !== location.pathname || opensElsewhere) return;
  event.preventDefault();
  const earlier = lastSeen((address) => viewOf(address) === link.dataset.view);
  remember(earlier?.address ?? link.href, { ...earlier?.notes, scroll: undefined });
  const anchor = document.getElementById(link.hash.slice(1));
  (anchor ?? main).focus({ preventScroll: true });
  if (anchor) anchor.scrollIntoView();
  else show();
}

function applyTheme() {
  document.documentElement.dataset.theme = theme.value;
  localStorage.setItem(THEME_KEY, theme.value);
}

theme.value = localStorage.getItem(THEME_KEY) ?? "";
theme.addEventListener("change", applyTheme);
document.querySelector("#token")?.addEventListener("click", askForToken);
document.addEventListener("click", follow);
addEventListener("popstate", show);
applyTheme();
show();
