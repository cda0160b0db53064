// The tab's history. Each entry has notes, which hold what its address does not: what was typed,
// and how far the page was scrolled. They outlive Back, a reload and a visit to another view.

/** @import { Draft } from "./ask/draft.js" */

/**
 * @typedef {object} Notes
 * @property {Draft} [asked] The form as it stood when the address was made from it.
 * @property {Draft} [draft] The form as it stands.
 * @property {string} [filter]
 * @property {number} [scroll]
 */

const STORAGE_KEY = "lanewright-history";
const MOST_ENTRIES = 100;

/** @type {Map<number, {address: string, notes: Notes}>} The most recently seen comes last. */
const entries = new Map(JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]"));

/** The notes of the entry on screen. */
export function notes() {
  if (!history.state?.id) history.replaceState({ id: Math.random() }, "");
  const { id } = history.state;
  const kept = entries.get(id)?.notes ?? {};
  entries.delete(id);
  entries.set(id, { address: location.href, notes: kept });
  for (const old of [...entries.keys()].slice(0, -MOST_ENTRIES)) entries.delete(old);
  return kept;
}

/**
 * Adds an entry, unless the link is to the current one.
 * @param {string} link
 * @param {Notes} first
 */
export function remember(link, first = {}) {
  if (new URL(link, location.href).href !== location.href) history.pushState(null, "", link);
  Object.assign(notes(), first);
}

/**
 * The entry that was seen last among those whose address passes a test.
 * @param {(address: URL) => boolean} fits
 */
export function lastSeen(fits) {
  return [...entries.values()].findLast(({ address }) => fits(new URL(address)));
}

/**
 * Scrolls to where the entry was left, as its parts load, and from then on notes each move.
 * @param {AbortSignal} signal Ends the visit.
 */
export function keepScroll(signal) {
  const { scroll } = notes();
  let isRestoring = true;
  const restore = () => {
    const anchor = scroll === undefined && document.getElementById(location.hash.slice(1));
    if (anchor) anchor.focus({ preventScroll: true });
    if (anchor) anchor.scrollIntoView();
    else scrollTo(0, scroll ?? 0);
    const isAwaited = scroll === undefined ? location.hash && !anchor : scrollY < scroll - 1;
    if (!isAwaited) stop();
  };
  const growth = new ResizeObserver(restore);
  const stop = () => {
    isRestoring = false;
    growth.disconnect();
  };
  growth.observe(document.body);
  signal.addEventListener("abort", stop);
  for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, stop, { signal });
  const note = () => {
    if (!isRestoring) notes().scroll = scrollY;
  };
  addEventListener("scroll", note, { signal });
  addEventListener("click", note, { signal, capture: true });
}

history.scrollRestoration = "manual";
addEventListener("pagehide", () => {
  // Storage is small, so if long texts fill it, the oldest entries go.
  for (let kept = [...entries]; kept.length; kept = kept.slice(Math.ceil(kept.length / 2))) {
    try {
      return sessionStorage.setItem(STORAGE_KEY, JSON.stringify(kept));
    } catch {}
  }
});
