import { barChart } from "../charts/bars.js";
import { figureText, joined } from "../lib/format.js";
import {
  BUILD,
  BUILD_DETAILS,
  buildNames,
  CONFIGURATION,
  grouped,
  headingOf,
  keyBy,
  PROBLEM,
  SITE,
  unitTitle,
} from "../lib/labels.js";
import { narrowed, recordsLink } from "../lib/query.js";
import {
  buildColumn,
  countColumn,
  figureColumn,
  notesColumn,
  notesText,
  percentColumn,
  ratioColumns,
  ratioMethod,
  signsText,
  textColumn,
} from "../lib/table.js";
import { signedRatio, withBaselines } from "./compare.js";

/**
 * Adds to each row of `summary` the columns that only its row of `compare` has.
 * @param {Row[]} summary
 * @param {Row[]} compare
 */
function withRatios(summary, compare) {
  const keyOf = keyBy([...CONFIGURATION, ...BUILD, ...BUILD_DETAILS]);
  const ratios = new Map(grouped(compare, keyOf).map((rows) => [keyOf(rows[0]), rows]));
  return summary.map((row) => {
    const match = ratios
      .get(keyOf(row))
      ?.find((other) => SITE.every((f) => other[f] == null || (row[f] ?? other[f]) === other[f]));
    const spans = match?.spans ?? row.spans;
    return { ...row, ...match, ...row, spans, paired_rounds: match?.n ?? null };
  });
}

/** @param {Row[]} rows */
function ratioBars(rows) {
  const fields = ["model", "compiler", "flags", "kernel_revision"];
  const baselines = new Set(rows.map(keyBy(["variant", ...fields.map((f) => `baseline_${f}`)])));
  return rows.map((row) => {
    const native = baselines.has(keyBy(["variant", ...fields])(row)) && "baseline";
    const text = joined([signedRatio(row), row.caveat, native], "  ");
    return { value: row.ratio ?? null, low: row.ratio_low, high: row.ratio_high, text };
  });
}

/** @param {Row} row */
function medianBar(row) {
  const text = figureText(row.median) || (row.failed ? "failed" : "skipped");
  return { value: row.median, low: row.q1, high: row.q3, text: text + (notesText(row) && " †") };
}

/**
 * @param {Row[]} rows of one configuration
 * @param {URLSearchParams} query
 * @returns {Figure}
 */
function barsFigure(rows, query) {
  const nameOf = buildNames(rows);
  const chart = () => {
    const names = rows.map((row) => ({
      name: nameOf(row),
      model: row.model,
      href: recordsLink(query, row),
    }));
    const medians = { title: unitTitle(rows[0]), bars: rows.map(medianBar) };
    const bars = ratioBars(rows);
    const ratios = { title: "Speed over native, in the same variant", bars, parity: true };
    return barChart(names, bars.some(({ text }) => text) ? [medians, ratios] : [medians]);
  };
  return {
    ...headingOf(rows),
    method: ratioMethod(rows),
    caption: joined(["Medians have their quartiles over rounds.", signsText(rows)], " "),
    chart,
    rows,
    columns: [
      buildColumn(query, nameOf),
      countColumn("Records", "n"),
      figureColumn("Median", "median"),
      figureColumn("Best", "best"),
      textColumn("Unit", "unit"),
      percentColumn("Spread", "spread"),
      ...ratioColumns("Over native"),
      textColumn("Native by", "baseline_compiler"),
      notesColumn(),
    ],
    behind: narrowed(withBaselines(query), rows, ["device", ...PROBLEM]),
  };
}

/** @type {Page} */
export const summaryPage = {
  name: "summary",
  label: "Models",
  hint: "No record matches, apart from any that are retracted or ran under a profiler.",
  async figures({ query, rows }) {
    const [summary, compare] = await Promise.all([rows("summary"), rows("compare")]);
    const configurationOf = keyBy(CONFIGURATION);
    return grouped(withRatios(summary, compare), configurationOf).map((own) =>
      barsFigure(own, query),
    );
  },
};
