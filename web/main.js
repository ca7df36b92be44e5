import { hasCharts } from "./charts/draw.js";
import { cardOf } from "./lib/card.js";
import { collectorSource, hasToken, keepToken, TokenNeeded } from "./lib/collector.js";
import { announce, byId, element, messageOf } from "./lib/dom.js";
import { choicesFor, closeOtherMenus, showFilters } from "./lib/filters.js";
import { joined } from "./lib/format.js";
import { currentQuery, linkTo, without } from "./lib/query.js";
import { snapshotSource } from "./lib/snapshot.js";
import { firstResultCard, messageCard, tokenCard } from "./lib/welcome.js";
import { comparePage } from "./pages/compare.js";
import { efficiencyPage } from "./pages/efficiency.js";
import { failuresPage } from "./pages/failures.js";
import { historyPage } from "./pages/history.js";
import { planPage } from "./pages/plan.js";
import { portabilityPage } from "./pages/portability.js";
import { recordsPage } from "./pages/records.js";
import { rooflinePage } from "./pages/roofline.js";
import { scalingPage } from "./pages/scaling.js";
import { summaryPage } from "./pages/summary.js";
import { sweepsPage } from "./pages/sweeps.js";

const RESULT_PAGES = [
  comparePage,
  summaryPage,
  scalingPage,
  sweepsPage,
  historyPage,
  portabilityPage,
  efficiencyPage,
  rooflinePage,
  failuresPage,
  recordsPage,
];
const FIGURES_AT_ONCE = 6;

/** @type {import("./lib/snapshot.js").Snapshot | null} */
const embedded = JSON.parse(document.getElementById("snapshot")?.textContent ?? "null");
const fileSource = embedded && snapshotSource(embedded);
const PAGES = embedded?.views.plan ? [planPage] : RESULT_PAGES;
let showing = new AbortController();

/** @param {Page} current */
function showHeader(current) {
  const query = without(currentQuery(), ["id", "status", ...(embedded ? ["run"] : [])]);
  const tabs = PAGES.map(({ name, label }) => {
    const state = name === current.name && "page";
    const attributes = { href: linkTo(name, query), "aria-current": state, "data-key": name };
    return element("a", attributes, label);
  });
  byId("tabs").replaceChildren(...tabs);
  const click = () => {
    keepToken(null);
    show();
  };
  const signedIn = !embedded && hasToken();
  byId("session").replaceChildren(signedIn ? element("button", { click }, "Sign out") : "");
  document.title = `${current.label} · offbench`;
}

/**
 * The first few figures, and a button that draws the next.
 * @param {Figure[]} figures
 * @param {Source} source
 * @returns {Promise<HTMLElement[]>}
 */
async function cardsOf(figures, source) {
  const [now, later] = [figures.slice(0, FIGURES_AT_ONCE), figures.slice(FIGURES_AT_ONCE)];
  const cards = await Promise.all(now.map((figure) => cardOf(figure, source)));
  const click = async () => {
    const next = await cardsOf(later, source);
    more.replaceWith(...next);
    next[0].querySelector("button")?.focus();
  };
  const more = element("button", { click }, `Show more (${later.length} to go)`);
  return later.length ? [...cards, more] : cards;
}

/**
 * @param {Page} page
 * @param {Source} source
 * @param {URLSearchParams} query
 */
async function contentOf(page, source, query) {
  /** @type {HTMLElement[]} */
  const notices = [];
  /** @type {Context["notice"]} */
  const notice = (...parts) => {
    notices.push(element("p", { class: "notice" }, ...parts));
  };
  if (!hasCharts()) notice("There are no charts, since offbench was built without libjs-vega.");
  if (embedded?.settings?.length) notice(`This report was made with ${joined(embedded.settings)}`);
  let incomplete = false;
  /** @type {Context["rows"]} */
  const rows = async (view, asked = query) => {
    const answer = await source.view(view, asked);
    incomplete ||= answer.cut;
    return answer.rows;
  };
  const figures = await page.figures({ source, query, rows, notice });
  if (incomplete)
    notice("This is only the first part of what matches. Choose a device or a kernel.");
  const nothing = messageCard("Nothing to show", page.hint);
  return [...notices, ...(figures.length ? await cardsOf(figures, source) : [nothing])];
}

/**
 * What to put on the page, even if that is an error. `choices` is null if no filter can help.
 * @param {Page} page
 * @param {Source} source
 * @param {URLSearchParams} query
 */
async function load(page, source, query) {
  let choices = null;
  try {
    choices = await choicesFor(source, query);
    if (source.live && !choices("benchmark").length) return { content: [firstResultCard()] };
    return { choices, content: await contentOf(page, source, query) };
  } catch (error) {
    if (error instanceof TokenNeeded) return { content: [tokenCard(show)] };
    const alert = element("p", { role: "alert" }, messageOf(error));
    return { choices, content: [messageCard("This cannot be shown", alert)] };
  }
}

/**
 * Redrawing removes the control that had the focus, so its successor is given it.
 * @param {() => void} redraw
 */
function keepingFocus(redraw) {
  const before = /** @type {HTMLElement} */ (document.activeElement);
  redraw();
  const key = before.dataset.key;
  const same = key && document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  const next = same || document.querySelector("[type=password]");
  if (next instanceof HTMLElement) next.focus();
  else if (!before.isConnected) {
    byId("main").focus();
    scrollTo(0, 0);
  }
}

async function show() {
  showing.abort();
  showing = new AbortController();
  const { signal } = showing;
  const name = currentQuery().get("page") ?? embedded?.opens;
  const page = PAGES.find((each) => each.name === name) ?? PAGES[0];
  const source = fileSource ?? collectorSource(signal);
  const query = without(currentQuery(), ["page", ...(page.spans?.(source) ?? [])]);
  byId("main").ariaBusy = "true";
  const { choices, content } = await load(page, source, query);
  if (signal.aborted) return;
  keepingFocus(() => {
    showHeader(page);
    const spanned = page.spans?.(source) ?? [];
    if (choices) showFilters((f) => (spanned.includes(f) ? [] : choices(f)), query, source.live);
    else byId("filters").replaceChildren();
    byId("main").replaceChildren(...content);
  });
  announce("");
  byId("main").ariaBusy = "false";
}

addEventListener("hashchange", show);
addEventListener("click", closeOtherMenus);
addEventListener("focusin", closeOtherMenus);
show();
