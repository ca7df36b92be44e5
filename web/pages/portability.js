import { barChart } from "../charts/bars.js";
import { figureText, joined, printable } from "../lib/format.js";
import { grouped, kernelName, keyBy, PROBLEM, settingText } from "../lib/labels.js";
import { linkTo, narrowed, without } from "../lib/query.js";
import { countColumn, figureColumn, notesColumn, textColumn } from "../lib/table.js";

/**
 * @param {Row[]} rows of one problem
 * @param {URLSearchParams} query
 * @returns {Figure}
 */
function portabilityFigure(rows, query) {
  const behind = narrowed(without(query, ["model"]), rows, [...PROBLEM, "variant"]);
  const href = linkTo("summary", behind);
  const bars = rows.map((row) => ({
    value: row.portability,
    text: joined(
      [figureText(row.portability), `(${row.supported} of ${row.devices} devices)`],
      " ",
    ),
  }));
  return {
    title: `${kernelName(rows[0])}: performance portability`,
    subtitle: settingText(rows, ["variant", "precision", "size", "params", "ranks"]),
    caption:
      "The harmonic mean, over the devices, of a model's speed over the best on each. " +
      "It is 0 if the model has no figure on one of them.",
    narrow: true,
    chart: () =>
      barChart(
        rows.map(({ model }) => ({ name: printable(model), model, href })),
        [{ title: "Portability", bars, parity: true }],
      ),
    rows,
    columns: [
      textColumn("Model", "model"),
      figureColumn("Portability", "portability"),
      countColumn("Supported", "supported"),
      countColumn("Devices", "devices"),
      textColumn("No figure on", "unsupported"),
      notesColumn(),
    ],
    behind,
  };
}

/** @type {Page} */
export const portabilityPage = {
  name: "portability",
  label: "Portability",
  hint: "Portability needs one problem on two devices or more.",
  // These change the figures, which a file cannot work out again.
  spans: (source) => (source.live ? [] : ["device", "compiler"]),
  async figures({ query, rows }) {
    const compared = (await rows("portability")).filter(({ devices }) => devices > 1);
    return grouped(compared, keyBy([...PROBLEM, "variant", "benchmark_version", "unit"])).map(
      (own) => portabilityFigure(own, query),
    );
  },
};
