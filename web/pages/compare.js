import { heatMapChart } from "../charts/heatmap.js";
import { element } from "../lib/dom.js";
import { figureText, intervalText, joined, printable } from "../lib/format.js";
import {
  BUILD,
  BUILD_DETAILS,
  differences,
  grouped,
  kernelName,
  keyBy,
  naturalOrder,
  PROBLEM,
  SETTING_DETAILS,
  SITE,
  settingText,
  sharedText,
  unique,
} from "../lib/labels.js";
import { changed, linkTo, narrowed, without } from "../lib/query.js";
import {
  countColumn,
  figureColumn,
  isNoisy,
  notesColumn,
  notesText,
  ratioColumns,
  ratioMethod,
  signsText,
  textColumn,
  verdictText,
} from "../lib/table.js";

const MAP_COLUMNS = 10;
const MAP_ROWS = 60;

/** @type {Record<string, string>} */
const SIGNS = { faster: "▲ ", slower: "▼ ", "not distinguishable": "≈ " };

/** @param {Row} row */
function isMean(row) {
  return row.benchmark === "geomean" && row.kernel === "geomean";
}

/** @param {Row} row */
export function signedRatio(row) {
  return (SIGNS[row.verdict] ?? "") + figureText(row.ratio);
}

/**
 * The filters that also admit the native builds that rows were compared with.
 * @param {URLSearchParams} query
 */
export function withBaselines(query) {
  return without(query, ["model", "compiler", ...BUILD_DETAILS.filter((key) => key !== "run")]);
}

/** @param {Row} row */
function meanText(row) {
  const names = row.mean_of.split(",").map((/** @type {string} */ name) => name.split("/"));
  const benchmarks = grouped(names, ([benchmark]) => benchmark).map((own) => {
    const kernels = joined(
      own.map(([, kernel]) => kernel),
      ", ",
    );
    return kernels === own[0][0] ? kernels : `${own[0][0]} (${kernels})`;
  });
  return `The mean of kernels is over ${joined(benchmarks, ", ")}`;
}

/**
 * Devices that have no benchmark in common, as after an import, would leave a map mostly blank.
 * @param {Row[]} rows
 */
function relatedRows(rows) {
  /** @type {Set<string>[]} */
  let families = [];
  for (const own of grouped(rows, (row) => row.device)) {
    const names = own.map(({ benchmark }) => benchmark);
    const joining = families.filter((family) => names.some((name) => family.has(name)));
    const merged = new Set([...names, ...joining.flatMap((family) => [...family])]);
    families = [...families.filter((family) => !joining.includes(family)), merged];
  }
  const related = grouped(rows, (row) => families.find((family) => family.has(row.benchmark)));
  return related.sort((a, b) => +b.some((row) => row.paired) - +a.some((row) => row.paired));
}

/**
 * Names the lines of the map, so that no two rows of the view fall in one cell.
 * @param {Row[]} rows
 */
function lineNames(rows) {
  const details = [...SETTING_DETAILS, ...BUILD_DETAILS, ...SITE];
  const kernels = rows.filter((row) => !isMean(row));
  const precision = differences(kernels, [], ["precision"]);
  const params = differences(kernels, ["benchmark", "kernel"], ["params"]);
  const detail = differences(rows, ["device", ...BUILD, ...PROBLEM], details);
  return (/** @type {Row} */ row) => ({
    name: isMean(row) ? "geometric mean" : kernelName(row),
    detail: joined([
      isMean(row) && `of ${row.mean_of.split(",").length} kernels`,
      settingText([row], ["size", "ranks"]),
      precision(row),
      params(row),
      detail(row),
    ]),
  });
}

/**
 * Packs groups into parts of about `most`, splitting none.
 * @param {Row[][]} groups
 * @param {(group: Row[]) => number} sizeOf
 * @param {number} most
 */
function packed(groups, sizeOf, most) {
  /** @type {Row[][][]} */
  const parts = [];
  let room = 0;
  for (const group of groups) {
    if (sizeOf(group) > room) {
      parts.push([]);
      room = most;
    }
    parts[parts.length - 1].push(group);
    room -= sizeOf(group);
  }
  return parts;
}

/**
 * @param {Row[][]} lines
 * @param {ReturnType<typeof lineNames>} nameOf
 * @param {(row: Row) => string} linkOf
 */
function mapOf(lines, nameOf, linkOf) {
  const keyOf = keyBy(["device", ...BUILD]);
  const columns = grouped(lines.flat(), keyOf).map(([row]) => row);
  columns.sort((a, b) => naturalOrder(keyOf(a), keyOf(b)));
  const keys = columns.map(keyOf);
  const cells = lines.flatMap((line, index) =>
    line.map((row) => ({
      row: index,
      column: keys.indexOf(keyOf(row)),
      ratio: row.ratio,
      judged: !!row.verdict,
      noisy: isNoisy(row),
      text: joined([signedRatio(row), row.caveat === "noisy" && "noisy"], " "),
      note: (intervalText(row) || row.caveat) + (notesText(row) ? " †" : ""),
      href: linkOf(row),
      tip: joined([
        ...Object.values(nameOf(row)),
        sharedText([row], ["device", ...BUILD]),
        joined([figureText(row.ratio), intervalText(row), verdictText(row)], ", "),
        row.baseline_model && `against ${nativeName(row)}`,
        notesText(row),
      ]),
    })),
  );
  const headings = columns.map((row) => ({
    device: joined([row.device ?? "unknown device", row.device_kind === "cpu" && "(CPU)"], " "),
    build: [joined([row.model, row.variant]), printable(row.compiler)],
  }));
  return heatMapChart(
    lines.map(([row]) => nameOf(row)),
    headings,
    cells,
  );
}

/** @param {Row} row */
function nativeName(row) {
  return joined([row.baseline_model, row.baseline_compiler && `(${row.baseline_compiler})`], " ");
}

/**
 * @param {Row[][]} lines
 * @param {ReturnType<typeof lineNames>} nameOf
 * @param {URLSearchParams} query
 * @returns {Figure}
 */
function mapFigure(lines, nameOf, query) {
  const rows = grouped(lines.flat(), ({ device }) => device).flat();
  const mean = rows.find(isMean);
  const kernels = rows.filter((row) => !isMean(row));
  const natives = unique(kernels.map(nativeName)).filter(Boolean);
  const models = unique(rows.map(({ model }) => model));
  const base = withBaselines(query);
  const linkOf = (/** @type {Row} */ row) =>
    linkTo("summary", narrowed(base, [row], isMean(row) ? ["device"] : ["device", ...PROBLEM]));
  const ownBenchmarks = mean ? [] : ["benchmark"];
  return {
    title: `${String(models) === "omp" ? "OpenMP offload" : joined(models, ", ")} over native`,
    subtitle: joined([
      "1 is parity, and higher is faster",
      settingText(kernels, ["precision", "params", "resources", "split"]),
      natives.length && `native: ${joined(natives, ", ")}`,
    ]),
    method: joined([ratioMethod(rows), mean && meanText(mean)], ". "),
    caption: joined(
      [
        signsText(rows),
        rows.some(isNoisy) && "A grey cell is noisy (wider than ±5%) or disturbed.",
        rows.some(({ verdict }) => !verdict) && "A dashed cell has no verdict.",
      ],
      " ",
    ),
    chart: () => mapOf(lines, nameOf, linkOf),
    rows,
    columns: [
      textColumn("Device", "device"),
      { label: "Kernel", text: (row) => joined(Object.values(nameOf(row))), link: linkOf },
      { label: "Build", text: (row) => sharedText([row], BUILD) },
      figureColumn("Median", "median"),
      figureColumn("Native", "baseline_median"),
      textColumn("Unit", "unit"),
      ...ratioColumns("Ratio"),
      countColumn("Rounds", "n"),
      { label: "Native build", text: nativeName, noted: true },
      notesColumn(),
    ],
    behind: narrowed(base, rows, ["device", ...ownBenchmarks]),
  };
}

/**
 * As many maps as the rows need.
 * @param {Row[]} rows
 * @param {URLSearchParams} query
 */
function mapFigures(rows, query) {
  const nameOf = lineNames(rows);
  const lineOf = (/** @type {Row} */ row) => JSON.stringify(nameOf(row));
  const problemOf = keyBy(PROBLEM);
  const devices = grouped(rows, (row) => row.device);
  return packed(devices, (own) => grouped(own, keyBy(BUILD)).length, MAP_COLUMNS).flatMap(
    (part) => {
      const lines = grouped(part.flat(), lineOf).sort(
        ([a], [b]) => +isMean(a) - +isMean(b) || naturalOrder(problemOf(a), problemOf(b)),
      );
      return packed(lines, () => 1, MAP_ROWS).map((own) => mapFigure(own, nameOf, query));
    },
  );
}

/** @type {Page} */
export const comparePage = {
  name: "compare",
  label: "Heat map",
  hint: "A ratio needs a model other than the device's native one. Models shows what was measured.",
  async figures({ query, rows: rowsOf, notice }) {
    const chosen = query.has("model");
    let rows = await rowsOf("compare", chosen ? query : changed(query, { model: ["omp"] }));
    if (!rows.length && !chosen) rows = await rowsOf("compare");
    if (rows.some((row) => row.failed || row.skipped || row.baseline_failed)) {
      const link = element("a", { href: linkTo("failures", withBaselines(query)) }, "See which");
      notice("Some of these runs failed or were skipped. ", link);
    }
    return relatedRows(rows).flatMap((own) => mapFigures(own, query));
  },
};
