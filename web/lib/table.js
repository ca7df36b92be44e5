import { element } from "./dom.js";
import { figureText, intervalText, joined, percentText, printable } from "./format.js";
import { recordsLink } from "./query.js";

const MOST_TABLE_ROWS = 500;

/**
 * @param {string} label
 * @param {string} field
 * @returns {Column}
 */
export function textColumn(label, field) {
  return { label, text: (row) => printable(row[field]) };
}

/** @type {typeof textColumn} */
export function countColumn(label, field) {
  return { ...textColumn(label, field), numeric: true, counted: true };
}

/** @type {typeof textColumn} */
export function figureColumn(label, field) {
  return { label, text: (row) => figureText(row[field]), numeric: true };
}

/** @type {typeof textColumn} */
export function percentColumn(label, field) {
  return { label, text: (row) => percentText(row[field]), numeric: true };
}

/**
 * The build of each row, as a link to its records.
 * @param {URLSearchParams} query
 * @param {(row: Row) => string} text
 * @returns {Column}
 */
export function buildColumn(query, text) {
  return { label: "Build", text, link: (row) => recordsLink(query, row) };
}

/**
 * @param {string} label
 * @returns {Column[]}
 */
export function ratioColumns(label) {
  return [
    figureColumn(label, "ratio"),
    { label: "95% interval", text: intervalText, numeric: true },
    { label: "Verdict", text: verdictText },
  ];
}

/** @param {Row[]} rows how their ratios were formed, which a reader cannot tell from the medians */
export function ratioMethod(rows) {
  return joined(
    [
      rows.some(({ paired }) => paired) &&
        "A ratio is the trimmed geometric mean of the ratios within rounds, against the fastest comparable native build",
      rows.some(({ paired }) => paired === false) &&
        "An unpaired ratio is that of the medians of separate runs",
    ],
    ". ",
  );
}

/** @param {Row[]} rows explains only the signs that they have */
export function signsText(rows) {
  const judged = rows.some(({ verdict }) => verdict);
  return joined(
    [
      judged && "By its 95% interval, a ratio is ▲ faster, ▼ slower or ≈ not distinguishable.",
      rows.some(notesText) && "† has a note in the table.",
    ],
    " ",
  );
}

/** @param {Row} row whether its interval is too wide, or too few of its rounds were undisturbed */
export function isNoisy(row) {
  return ["noisy", "disturbed"].includes(row.caveat);
}

/** @param {Row} row the verdict, and any caveat */
export function verdictText(row) {
  return joined([row.verdict, row.caveat], ", ");
}

/** @param {Row} row what a reader should know before quoting it */
export function notesText(row) {
  return joined(
    [
      row.failed && `${row.failed} failed`,
      row.skipped && `${row.skipped} skipped`,
      row.reason,
      row.baseline_failed && `${row.baseline_failed} of the native model's failed`,
      row.disturbed && `disturbed rounds: ${row.disturbed}`,
      row.validation && `validation ${row.validation}`,
      row.above_peak,
      row.throttled && `throttled in ${row.throttled} of its rounds`,
      row.mismatch && `mismatch: ${row.mismatch}`,
      row.spans && `spans ${row.spans}`,
      row.absent && `absent: ${row.absent}`,
    ],
    "; ",
  );
}

/** @returns {Column} */
export function notesColumn() {
  return { label: "Notes", text: notesText, noted: true };
}

/** @param {Figure} figure */
export function filledColumns({ rows, columns }) {
  return columns.filter(({ text }) => rows.some((row) => text(row)));
}

/** @param {Figure} figure */
export function tableOf(figure) {
  const columns = filledColumns(figure);
  const head = columns.map(({ label, numeric }) =>
    element("th", { scope: "col", class: numeric ? "number" : false }, label),
  );
  const body = figure.rows.slice(0, MOST_TABLE_ROWS).map((row) => {
    const cells = columns.map(({ text, numeric, link }) => {
      const content = link ? element("a", { href: link(row) }, text(row)) : text(row);
      return element("td", { class: numeric ? "number" : false }, content);
    });
    return element("tr", {}, ...cells);
  });
  const table = element(
    "table",
    { "aria-label": figure.title },
    element("thead", {}, element("tr", {}, ...head)),
    element("tbody", {}, ...body),
  );
  const rest = figure.rows.length - body.length;
  const note = rest > 0 && element("p", {}, `The downloads have ${rest} more rows.`);
  return element("div", { class: "scroll" }, table, note);
}
