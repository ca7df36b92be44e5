import { wrapped } from "../lib/format.js";
import { grouped } from "../lib/labels.js";
import { INK, linkMarkOf, markOf, QUIET_INK } from "./draw.js";

/**
 * @typedef {object} Cell
 * @property {number} row
 * @property {number} column
 * @property {number | null} ratio
 * @property {boolean} judged whether it has a verdict
 * @property {boolean} noisy whether its ratio is too uncertain to be coloured
 * @property {string} text
 * @property {string} note
 * @property {string} tip
 * @property {string} href
 */

const LINE_HEIGHT = 15;
const NOISY_FILL = "#c9ccd1";

/**
 * Orange to blue through white, the same for half as fast and for twice as fast.
 * @returns {Loose}
 */
function ratioScale() {
  const range = ["#a84a05", "#f6b26b", "#f4f4f2", "#8fc1e3", "#14599c"];
  const domain = [0.5, Math.SQRT1_2, 1, Math.SQRT2, 2];
  return { name: "colour", type: "log", domain, range, clamp: true, interpolate: "lab" };
}

/**
 * @param {{device: string, build: string[]}[]} columns
 * @param {number} step
 */
function headings(columns, step) {
  const letters = (/** @type {number} */ span) => Math.floor((span * step - 8) / 7.2);
  const builds = columns.map(({ device, build }, column) => ({
    device,
    column,
    lines: build.flatMap((part) => wrapped(part, letters(1)).slice(0, 2)),
  }));
  const top = -8 - LINE_HEIGHT * Math.max(...builds.map(({ lines }) => lines.length));
  const devices = grouped(builds, ({ device }) => device).map((own) => {
    const lines = wrapped(own[0].device, letters(own.length)).slice(0, 5);
    const [left, right] = [own[0].column * step, (own[0].column + own.length) * step];
    return { lines, left, right, middle: (left + right) / 2, y: top - LINE_HEIGHT * lines.length };
  });
  return { builds, devices, top };
}

function cellMarks() {
  const x = { scale: "x", field: "column" };
  const y = { scale: "y", field: "row" };
  const dark = "datum.judged && !datum.noisy && (datum.ratio < 0.57 || datum.ratio > 1.75)";
  const words = {
    x: { ...x, band: 0.5 },
    align: "center",
    fill: [{ test: dark, value: "white" }, { value: INK }],
  };
  return [
    linkMarkOf("rect", "cells", {
      x,
      y,
      width: { scale: "x", band: 1 },
      height: { scale: "y", band: 1 },
      fill: [
        { test: "datum.noisy", value: NOISY_FILL },
        { test: "datum.ratio", scale: "colour", field: "ratio" },
        { value: "white" },
      ],
      fillOpacity: { signal: "datum.judged || datum.noisy ? 1 : 0.35" },
      stroke: { signal: "datum.judged ? null : '#7d8896'" },
      strokeDash: { value: [3, 3] },
      cornerRadius: 2,
    }),
    markOf("text", "cells", {
      ...words,
      y: { ...y, offset: 17 },
      text: { field: "text" },
      fontSize: { signal: "datum.noisy ? 12 : 14" },
      fontWeight: { signal: "datum.judged ? 'bold' : 'normal'" },
    }),
    markOf("text", "cells", {
      ...words,
      y: { ...y, offset: { signal: "datum.text ? 31 : 23" } },
      text: { field: "note" },
      fontSize: 11,
    }),
  ];
}

/**
 * @param {{name: string, detail: string}[]} rows
 * @param {{device: string, build: string[]}[]} columns
 * @param {Cell[]} cells
 */
export function heatMapChart(rows, columns, cells) {
  const step = Math.max(96, Math.min(220, Math.floor(860 / columns.length)));
  const { builds, devices, top } = headings(columns, step);
  const [width, height] = [step * columns.length, 41 * rows.length];
  /** @type {(name: string, items: unknown[], range: string, gap: number) => Loose} */
  const bands = (name, items, range, gap) => {
    const domain = [...items.keys()];
    return { name, type: "band", domain, range, paddingInner: gap, paddingOuter: gap / 2 };
  };
  const rowLabel = { x: -10, align: "right", limit: 340 };
  const heading = { text: { field: "lines" }, align: "center", lineHeight: LINE_HEIGHT };
  const rowY = { scale: "y", field: "row" };
  return {
    width,
    height,
    description: "Heat map of speed over the native model",
    data: [
      { name: "cells", values: cells },
      { name: "rows", values: rows.map((label, row) => ({ ...label, row })) },
      { name: "builds", values: builds },
      { name: "devices", values: devices },
    ],
    scales: [
      bands("x", columns, "width", 3 / step),
      bands("y", rows, "height", 0.07),
      ratioScale(),
    ],
    legends: [
      {
        fill: "colour",
        type: "gradient",
        title: ["Speed over", "native"],
        values: [0.5, 0.7, 1, 1.4, 2],
        gradientLength: Math.max(100, Math.min(220, height - 40)),
        encode: {
          labels: {
            update: {
              text: {
                signal: "datum.value == 2 ? '≥ 2' : datum.value == 0.5 ? '≤ 0.5' : datum.value",
              },
            },
          },
        },
      },
    ],
    marks: [
      ...cellMarks(),
      markOf("text", "rows", {
        ...rowLabel,
        y: { ...rowY, offset: { signal: "datum.detail ? 17 : 24" } },
        text: { field: "name" },
        fontSize: 14,
      }),
      markOf("text", "rows", {
        ...rowLabel,
        y: { ...rowY, offset: 31 },
        text: { field: "detail" },
        fontSize: 11,
        fill: QUIET_INK,
      }),
      markOf("text", "builds", {
        ...heading,
        x: { scale: "x", field: "column", band: 0.5 },
        y: top + LINE_HEIGHT + 2,
        fontSize: 12,
      }),
      markOf("text", "devices", {
        ...heading,
        x: { field: "middle" },
        y: { field: "y", offset: 9 },
        fontWeight: "bold",
      }),
      markOf("rule", "devices", {
        x: { field: "left", offset: 3 },
        x2: { field: "right", offset: -3 },
        y: top,
        stroke: INK,
      }),
    ],
  };
}
