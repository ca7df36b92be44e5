import { barChart } from "../charts/bars.js";
import { figureText, joined, percentText } from "../lib/format.js";
import {
  buildNames,
  CONFIGURATION,
  grouped,
  headingOf,
  keyBy,
  PROBLEM,
  unique,
} from "../lib/labels.js";
import { narrowed, recordsLink } from "../lib/query.js";
import {
  buildColumn,
  countColumn,
  figureColumn,
  notesColumn,
  notesText,
  percentColumn,
  textColumn,
} from "../lib/table.js";

/**
 * Each title says whether its figure was measured.
 * @param {Row[]} rows
 */
function efficiencyMeasures(rows) {
  const workUnit = rows.find(({ work_unit }) => work_unit)?.work_unit ?? "Work per joule";
  return [
    { field: "joules", title: "Joules to solution, measured (lower is better)" },
    { field: "work_per_joule", title: `${workUnit}, measured` },
    { field: "gflops_per_watt", title: "GFLOP/s per watt, measured" },
    { field: "gflops_per_tdp_watt", title: "GFLOP/s per watt of TDP, not measured" },
    { field: "gflops_per_dollar", title: "GFLOP/s per dollar of the catalogue's price" },
    { field: "share_of_peak", title: "Share of the catalogue's peak" },
  ].filter(({ field }) => rows.some((row) => row[field] != null));
}

/**
 * @param {Row[]} rows of one configuration
 * @param {URLSearchParams} query
 * @returns {Figure}
 */
function efficiencyFigure(rows, query) {
  const nameOf = buildNames(rows);
  const panelOfMeasure = (/** @type {Loose} */ { field, title }) => {
    const share = field === "share_of_peak";
    const bars = rows.map((row) => ({
      value: row[field],
      text:
        ((share ? percentText : figureText)(row[field]) || "unknown") + (notesText(row) && " †"),
    }));
    return { title, bars, parity: share };
  };
  const chart = () =>
    barChart(
      rows.map((row) => ({ name: nameOf(row), model: row.model, href: recordsLink(query, row) })),
      efficiencyMeasures(rows).map(panelOfMeasure),
    );
  return {
    ...headingOf(rows, "efficiency"),
    caption: "Energy is that of one repetition. † has a note in the table.",
    chart,
    rows,
    columns: [
      buildColumn(query, nameOf),
      figureColumn("GFLOP/s", "gflops"),
      percentColumn("Of peak", "share_of_peak"),
      figureColumn("Joules", "joules"),
      figureColumn("Watts", "watts"),
      figureColumn("Work per joule", "work_per_joule"),
      textColumn("Unit", "work_unit"),
      figureColumn("GFLOP/s per measured watt", "gflops_per_watt"),
      figureColumn("Per watt of TDP", "gflops_per_tdp_watt"),
      figureColumn("Per dollar", "gflops_per_dollar"),
      countColumn("Rounds with energy", "energy_n"),
      textColumn("Energy from", "energy_method"),
      textColumn("Why no energy", "energy_reason"),
      notesColumn(),
    ],
    behind: narrowed(query, rows, ["device", ...PROBLEM]),
  };
}

/** @type {Page} */
export const efficiencyPage = {
  name: "efficiency",
  label: "Efficiency",
  hint: "Efficiency needs measured energy, or a device that the catalogue knows.",
  async figures({ query, rows: rowsOf, notice }) {
    const rows = await rowsOf("efficiency");
    const reasons = unique(rows.map(({ energy_reason }) => energy_reason)).filter(Boolean);
    if (reasons.length) notice(`Where energy is unknown: ${joined(reasons.slice(0, 3), "; ")}`);
    return grouped(rows, keyBy(CONFIGURATION))
      .filter((own) => efficiencyMeasures(own).length)
      .map((own) => efficiencyFigure(own, query));
  },
};
