import { captionOf, chartSvg, drawChart, hasCharts } from "../charts/draw.js";
import { announce, element, messageOf } from "./dom.js";
import { csvText, redactSvg, saveFile } from "./exports.js";
import { latexText } from "./latex.js";
import { filledColumns, tableOf } from "./table.js";

const MOST_DOWNLOADED = 20000;

/**
 * A part of the records would give other figures, so it is all of them or none.
 * @param {Source} source
 * @param {URLSearchParams} query
 */
async function recordsText(source, query) {
  const { entries, cut } = await source.entries(query, MOST_DOWNLOADED);
  if (!cut || query.has("id")) return entries.map(({ line }) => `${line}\n`).join("");
  throw new Error(
    source.live
      ? `That is over ${MOST_DOWNLOADED} records. Narrow the filters, or GET api/v1/records?${query}`
      : "This file holds only the latest records. Make a narrower report to have them all.",
  );
}

/**
 * @param {Figure} figure
 * @param {Source} source
 */
function downloads(figure, source) {
  const { behind } = figure;
  /** @type {(label: string, extension: string, make: () => string | Promise<string>) => Node} */
  const button = (label, extension, make) => {
    const click = async () => {
      try {
        saveFile(figure.title, extension, await make());
      } catch (error) {
        announce(messageOf(error) || "The collector refused the token.");
      }
    };
    return element("button", { click, title: `Download as .${extension}` }, label);
  };
  return element(
    "div",
    { class: "bar", role: "group", "aria-label": `Downloads of ${figure.title}` },
    !!figure.chart &&
      hasCharts() &&
      button("SVG", "svg", async () => redactSvg(await chartSvg(figure))),
    button("CSV", "csv", () => csvText(figure.rows)),
    button("LaTeX", "tex", () => latexText(figure, filledColumns(figure))),
    !!behind && button("Records", "jsonl", () => recordsText(source, behind)),
  );
}

/**
 * A figure as it stands on the page.
 * @param {Figure} figure
 * @param {Source} source
 */
export async function cardOf(figure, source) {
  const chart = figure.chart && hasCharts() ? await drawChart(figure.chart()) : false;
  const table = tableOf(figure);
  return element(
    "section",
    { class: figure.narrow ? "card narrow" : "card" },
    element(
      "div",
      { class: "heading" },
      element("h2", {}, figure.title),
      downloads(figure, source),
    ),
    element("p", { class: "quiet" }, figure.subtitle),
    chart,
    element("p", { class: "quiet" }, captionOf(figure)),
    chart ? element("details", {}, element("summary", {}, "Table"), table) : table,
  );
}
