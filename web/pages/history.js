import { lineChart } from "../charts/lines.js";
import { figureText, joined } from "../lib/format.js";
import {
  buildNames,
  CONFIGURATION,
  grouped,
  headingOf,
  keyBy,
  PROBLEM,
  SITE,
  unique,
  unitTitle,
} from "../lib/labels.js";
import { changed, narrowed, recordsLink } from "../lib/query.js";
import { countColumn, figureColumn, ratioColumns, textColumn, verdictText } from "../lib/table.js";
import { signedRatio } from "./compare.js";

/** Beyond these, marks would hide each other, so only the latest runs say what changed. */
const MOST_EXPLAINED = 4;

/**
 * @param {Row[]} rows of one configuration
 * @param {URLSearchParams} query
 * @returns {Figure}
 */
function historyFigure(rows, query) {
  const nameOf = buildNames(rows, ["backend", ...(query.has("split") ? SITE : [])]);
  const link = (/** @type {Row} */ row) => recordsLink(changed(query, { run: [row.run] }), row);
  const isStep = (/** @type {Row} */ row) => ["faster", "slower"].includes(row.verdict);
  const changes = rows.filter((row) => isStep(row) && row.changed);
  const explained = grouped(changes, ({ run }) => run)
    .map(([row]) => row)
    .sort((a, b) => Date.parse(a.time) - Date.parse(b.time))
    .slice(-MOST_EXPLAINED);
  const noteOf = (/** @type {Row} */ row) =>
    explained.includes(row) ? joined([signedRatio(row), row.changed], " ") : signedRatio(row)[0];
  const days = unique(rows.map(({ time }) => time.slice(0, 10))).sort();
  const chart = () =>
    lineChart(
      rows.map((row) => ({
        x: Date.parse(row.time),
        y: row.median,
        series: nameOf(row),
        of: row,
        note: isStep(row) ? noteOf(row) : "",
        href: link(row),
        tip: joined([
          nameOf(row),
          row.time,
          `${figureText(row.median)} ${row.unit}`,
          verdictText(row),
          row.changed,
        ]),
      })),
      { title: `Time (UTC), ${joined(unique([days[0], days.at(-1)]), " to ")}`, type: "utc" },
      { title: unitTitle(rows[0]), type: "linear" },
    );
  return {
    ...headingOf(rows, "history"),
    caption: "Each point is a run's median. ▲ and ▼ mark a significant change from the run before.",
    narrow: true,
    chart,
    rows,
    columns: [
      { label: "Build", text: nameOf },
      { ...textColumn("Run", "time"), link },
      countColumn("Rounds", "n"),
      figureColumn("Median", "median"),
      textColumn("Unit", "unit"),
      ...ratioColumns("Over the run before"),
      textColumn("Changed", "changed"),
    ],
    behind: narrowed(query, rows, ["device", ...PROBLEM]),
  };
}

/** @type {Page} */
export const historyPage = {
  name: "history",
  label: "History",
  hint: "A history needs two runs of one configuration.",
  async figures({ query, rows }) {
    return grouped(await rows("history"), keyBy(CONFIGURATION))
      .filter((own) => own.some((row) => row.previous_median != null))
      .map((own) => historyFigure(own, query));
  },
};
