import { lineChart } from "../charts/lines.js";
import { figureText, joined, percentText } from "../lib/format.js";
import { BUILD_DETAILS, buildNames, grouped, headingOf, keyBy, unique } from "../lib/labels.js";
import { narrowed, recordsLink } from "../lib/query.js";
import {
  buildColumn,
  countColumn,
  figureColumn,
  notesColumn,
  percentColumn,
  textColumn,
} from "../lib/table.js";

const SCALED = ["device", "benchmark", "kernel", "precision", "params"];
const PART = ["benchmark_version", "machine", "split"];

/**
 * What perfect scaling would give, from each base.
 * @param {Row[]} rows
 * @param {"strong" | "weak"} kind
 * @returns {Guide[]}
 */
function idealGuides(rows, kind) {
  const end = Math.max(...rows.map(({ processors }) => processors));
  return unique(rows.map((row) => row[`${kind}_base`])).map((base) => ({
    label: "ideal",
    points: [base, end].map((x) => ({ x, y: kind === "strong" ? x / base : 1 })),
  }));
}

/**
 * @param {Row[]} rows
 * @param {"strong" | "weak"} kind
 * @param {URLSearchParams} query
 * @returns {Figure}
 */
function scalingFigure(rows, kind, query) {
  const strong = kind === "strong";
  const nameOf = buildNames(rows, BUILD_DETAILS);
  const processors = rows[0].device_kind === "cpu" ? "Threads" : "Devices";
  const measured = rows.filter((row) => row[`${kind}_speedup`] != null);
  const chart = () =>
    lineChart(
      measured.map((row) => ({
        x: row.processors,
        y: strong ? row.strong_speedup : row.weak_efficiency,
        series: nameOf(row),
        of: row,
        href: recordsLink(query, row),
        tip: joined([
          nameOf(row),
          `${processors}: ${row.processors}`,
          `speed-up ${figureText(row[`${kind}_speedup`])}`,
          `efficiency ${percentText(row[`${kind}_efficiency`])}`,
        ]),
      })),
      { title: processors, type: "log", text: String },
      strong ? { title: "Speed-up", type: "log" } : { title: "Efficiency", type: "linear" },
      { guides: idealGuides(measured, kind) },
    );
  return {
    ...headingOf(rows, `${kind} scaling`),
    caption: joined(
      [
        strong ? "The problem stays the same size." : "Each processor keeps the same work.",
        "Each build is measured against itself on the fewest processors.",
        measured.length < rows.length && "Some runs failed or were skipped: see the table.",
      ],
      " ",
    ),
    narrow: true,
    chart,
    rows,
    columns: [
      buildColumn(query, nameOf),
      countColumn(processors, "processors"),
      countColumn("Ranks", "ranks"),
      countColumn("Size", "size"),
      figureColumn("Median", "median"),
      textColumn("Unit", "unit"),
      figureColumn("Speed-up", `${kind}_speedup`),
      percentColumn("Efficiency", `${kind}_efficiency`),
      figureColumn("Compute, s", "compute_seconds"),
      figureColumn("Communication, s", "communication_seconds"),
      countColumn("Communication dominates below size", "crossover_size"),
      notesColumn(),
    ],
    behind: narrowed(query, rows, strong ? [...SCALED, "size"] : SCALED),
  };
}

/**
 * @param {Row[]} rows of one kernel
 * @param {"strong" | "weak"} kind
 * @param {URLSearchParams} query
 */
function figuresOfKind(rows, kind, query) {
  const scales = (/** @type {Row} */ row) => row[`${kind}_speedup`] != null;
  const shown = rows.filter((row) => scales(row) || !row.n);
  return grouped(shown, (row) => kind === "strong" && row.size)
    .filter((own) => own.some(scales))
    .map((own) => scalingFigure(own, kind, query));
}

/** @type {Page} */
export const scalingPage = {
  name: "scaling",
  label: "Scaling",
  hint: "Scaling needs one build on several counts of ranks: offbench run jacobi --ranks 1,2,4",
  spans: () => ["ranks", "size"],
  async figures({ query, rows }) {
    return grouped(await rows("scaling"), keyBy([...SCALED, ...PART])).flatMap((own) => [
      ...figuresOfKind(own, "strong", query),
      ...figuresOfKind(own, "weak", query),
    ]);
  },
};
