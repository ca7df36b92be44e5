import { lineChart } from "../charts/lines.js";
import { figureText, joined, printable, sizeText } from "../lib/format.js";
import {
  BUILD_DETAILS,
  buildNames,
  CONFIGURATION,
  grouped,
  headingOf,
  keyBy,
  membersOf,
  PROBLEM,
  SITE,
  unique,
  unitTitle,
} from "../lib/labels.js";
import { narrowed, recordsLink } from "../lib/query.js";
import {
  buildColumn,
  countColumn,
  figureColumn,
  notesColumn,
  percentColumn,
  textColumn,
} from "../lib/table.js";

/** @typedef {{row: Row, name: string, value: string, rest: string}} Stop a row's place in a sweep */

/**
 * A row is part of a sweep of its size, and of one of each of its parameters.
 * @param {Row} row
 * @returns {Stop[]}
 */
function stopsOf(row) {
  const keyOf = keyBy(CONFIGURATION);
  const members = membersOf(row.params).filter(({ key }) => key);
  const ofParams = members.map(({ key, value }) => {
    const params = members.map((member) => (member.key === key ? key : member.whole));
    return { row, name: key, value, rest: keyOf({ ...row, params }) };
  });
  const ofSize = { row, name: "size", value: String(row.size), rest: keyOf({ ...row, size: "" }) };
  return row.size == null ? ofParams : [ofSize, ...ofParams];
}

/**
 * @param {Stop[]} stops
 * @returns {Axis}
 */
function sweepAxis(stops) {
  const numbers = stops.map(({ value }) => Number(value));
  const title = printable(stops[0].name);
  if (!numbers.every(Number.isFinite)) return { title, type: "point", text: printable };
  const least = Math.min(...numbers);
  const wide = least > 0 && Math.max(...numbers) >= 4 * least;
  return { title, type: wide ? "log" : "linear", text: sizeText };
}

/**
 * @param {Stop[]} stops
 * @param {URLSearchParams} query
 * @returns {Figure}
 */
function sweepFigure(stops, query) {
  const rows = stops.map(({ row }) => row);
  const values = new Map(stops.map(({ row, value }) => [row, printable(value)]));
  // Each imported run without a compiler is a group of its own, and may have only one size.
  const details = BUILD_DETAILS.filter((field) => field !== "run");
  const nameOf = buildNames(rows, [...details, ...(query.has("split") ? SITE : [])]);
  const measured = stops.filter(({ row }) => row.n);
  const axis = sweepAxis(stops);
  const chart = () => {
    const points = measured.map(({ row, value }) => ({
      x: axis.type === "point" ? printable(value) : Number(value),
      y: row.median,
      low: row.q1,
      high: row.q3,
      series: nameOf(row),
      of: row,
      href: recordsLink(query, row),
      tip: joined([nameOf(row), `${axis.title} ${value}`, `${figureText(row.median)} ${row.unit}`]),
    }));
    const heights = points.map(({ y }) => y);
    const wide = Math.max(...heights) > 100 * Math.min(...heights);
    return lineChart(points, axis, { title: unitTitle(rows[0]), type: wide ? "log" : "linear" });
  };
  const gaps = measured.length < rows.length ? " Some failed or were skipped: see the table." : "";
  return {
    ...headingOf(rows, `by ${axis.title}`),
    caption: `Medians, with their quartiles over rounds.${gaps}`,
    narrow: true,
    chart,
    rows,
    columns: [
      buildColumn(query, nameOf),
      { label: axis.title, text: (row) => values.get(row) ?? "", numeric: axis.type !== "point" },
      countColumn("Records", "n"),
      figureColumn("Median", "median"),
      textColumn("Unit", "unit"),
      percentColumn("Spread", "spread"),
      notesColumn(),
    ],
    behind: narrowed(query, rows, ["device", ...PROBLEM]),
  };
}

/** @type {Page} */
export const sweepsPage = {
  name: "sweeps",
  label: "Sweeps",
  hint: "A sweep needs several values of one setting: offbench run stream --size 2^16,2^20,2^24",
  spans: () => ["size", "params"],
  async figures({ query, rows }) {
    return grouped((await rows("summary")).flatMap(stopsOf), ({ rest }) => rest)
      .filter((stops) => unique(stops.filter(({ row }) => row.n).map((s) => s.value)).length > 1)
      .map((stops) => sweepFigure(stops, query));
  },
};
