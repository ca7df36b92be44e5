import { grouped, keyBy, unique } from "../lib/labels.js";
import { INK, linkMarkOf, markOf, modelColour, plainColour, QUIET_INK } from "./draw.js";

const MOST_TICKS = 40;

/** ▲ and ▼ are kept for verdicts. */
const SHAPES = ["circle", "square", "diamond", "cross", "triangle-right", "triangle-left"];

/** @type {Loose} Vega's own times are of a 12-hour clock, without saying which half. */
const TICK_FORMATS = {
  log: "~g",
  utc: { seconds: "%H:%M:%S", minutes: "%H:%M", hours: "%H:%M", date: "%d %b", week: "%d %b" },
};

/**
 * @param {"x" | "y"} name
 * @param {Axis} axis
 * @param {(number | string)[]} values
 */
function scaleOf(name, { type }, values) {
  const range = name === "x" ? "width" : "height";
  if (type === "point") return { name, type, range, domain: unique(values), padding: 0.5 };
  const sorted = values.map(Number).sort((a, b) => a - b);
  const [least, most] = [sorted[0], sorted[sorted.length - 1]];
  const domain = type === "log" && most < 2 * least ? [least / 2, most * 2] : [least, most];
  if (name === "x") return { name, type, range, domain, zero: false, padding: 14 };
  return { name, type, range, domain, ...(type === "log" ? { padding: 14 } : { nice: true }) };
}

/**
 * @param {"x" | "y"} scale
 * @param {Axis} axis
 * @param {(number | string)[]} values
 */
function axisOf(scale, { title, type, text }, values) {
  const orient = scale === "x" ? "bottom" : "left";
  const axis = { scale, orient, title, grid: true, labelOverlap: "greedy", labelSeparation: 6 };
  if (!text) return { ...axis, tickCount: 5, format: TICK_FORMATS[type] };
  const labels = { update: { text: { scale: `${scale}Text`, field: "value" } } };
  const stride = Math.ceil(values.length / MOST_TICKS);
  return { ...axis, values: values.filter((_, i) => i % stride === 0), encode: { labels } };
}

/**
 * A series with two points at one x is no curve, so its points stand alone.
 * @param {Omit<Point, "of">[][]} series
 */
function curvesOf(series) {
  return series.filter((own) => unique(own.map(({ x }) => x)).length === own.length).flat();
}

/**
 * Gives each series its model's hue, in shades that alternate within a variant.
 * @param {Row[]} builds
 */
function seriesColours(builds) {
  const kindOf = keyBy(["model", "variant"]);
  const counts = new Map();
  return builds.map((build, i) => {
    const earlier = counts.get(kindOf(build)) ?? 0;
    counts.set(kindOf(build), earlier + 1);
    return build.model ? modelColour(build.model, earlier) : plainColour(i);
  });
}

/**
 * A line through each series of a data set.
 * @param {string} data
 * @param {Loose} channels
 */
function linesOf(data, channels) {
  const from = { facet: { name: "line", data, groupby: "index" } };
  return { type: "group", from, interactive: false, marks: [markOf("line", "line", channels)] };
}

/**
 * Series of points, which differ in shape as well as in colour.
 * @param {Point[]} given
 * @param {Axis} xAxis
 * @param {Axis} yAxis
 * @param {{guides?: Guide[], map?: boolean}} [options] a map is large, and joins no points
 */
export function lineChart(given, xAxis, yAxis, { guides = [], map = false } = {}) {
  const names = unique(given.map(({ series }) => series));
  const domain = [...names.keys()];
  const builds = grouped(given, ({ series }) => series).map(([{ of }]) => of);
  const dashes = builds.map(({ variant }) => (variant === "plain" ? [2, 3] : [1, 0]));
  const points = given.map(({ of: _, ...point }) => ({
    ...point,
    index: names.indexOf(point.series),
  }));
  if (xAxis.type !== "point") points.sort((a, b) => Number(a.x) - Number(b.x));
  const guided = guides.flatMap(({ points, solid }, index) =>
    points.map((at) => ({ ...at, index, solid })),
  );
  const ticks = unique(points.map(({ x }) => x));
  const heights = points.flatMap(({ y, low, high }) => [low ?? y, high ?? y]);
  const place = { x: { scale: "x", field: "x" }, y: { scale: "y", field: "y" } };
  const colour = { scale: "colour", field: "index" };
  const hanging = { angle: -90, dx: -9, align: "right", baseline: "middle" };
  const below = { dy: 18, align: { signal: "scale('x', datum.x) > width / 2 ? 'right' : 'left'" } };
  const legend = {
    fill: "colour",
    shape: "shape",
    orient: "bottom",
    direction: "vertical",
    columns: names.every((name) => name.length < 36) ? 2 : 1,
    columnPadding: 16,
    symbolLimit: 60,
    symbolStrokeWidth: 0,
    encode: { labels: { update: { text: { scale: "name", field: "value" } } } },
  };
  return {
    width: map ? 900 : 490,
    height: map ? 420 : 250,
    description: `${yAxis.title} against ${xAxis.title}`,
    data: [
      { name: "points", values: points },
      { name: "curves", values: map ? [] : curvesOf(grouped(points, (p) => p.series)) },
      { name: "intervals", values: points.filter(({ low }) => low != null) },
      { name: "notes", values: points.filter(({ note }) => note) },
      { name: "guides", values: guided },
      {
        name: "ends",
        values: guides.map(({ label, points, solid }) => ({ ...points.at(-1), label, solid })),
      },
    ],
    scales: [
      scaleOf("x", xAxis, [...ticks, ...guided.map(({ x }) => x)]),
      {
        ...scaleOf("y", yAxis, [...heights, ...guided.map(({ y }) => y)]),
        ...(map && { padding: 56 }),
      },
      { name: "xText", type: "ordinal", domain: ticks, range: ticks.map(xAxis.text ?? String) },
      { name: "name", type: "ordinal", domain, range: names },
      { name: "colour", type: "ordinal", domain, range: seriesColours(builds) },
      { name: "dash", type: "ordinal", domain, range: dashes },
      { name: "shape", type: "ordinal", domain, range: SHAPES },
    ],
    axes: [axisOf("x", xAxis, ticks), axisOf("y", yAxis, [])],
    legends: names.some(Boolean) ? [legend] : [],
    marks: [
      linesOf("guides", {
        ...place,
        stroke: QUIET_INK,
        strokeWidth: 1,
        strokeDash: { signal: "datum.solid ? [1, 0] : [5, 4]" },
      }),
      markOf("text", "ends", {
        ...place,
        dy: { signal: "datum.solid ? 16 : -6" },
        align: "right",
        text: { field: "label" },
        fontSize: 12,
        fill: QUIET_INK,
      }),
      linesOf("curves", {
        ...place,
        stroke: colour,
        strokeWidth: 1.8,
        strokeDash: { scale: "dash", field: "index" },
      }),
      markOf("rule", "intervals", {
        x: place.x,
        y: { scale: "y", field: "low" },
        y2: { scale: "y", field: "high" },
        stroke: colour,
        strokeWidth: 1.5,
      }),
      linkMarkOf("symbol", "points", {
        ...place,
        size: points.length > 150 ? 25 : 75,
        shape: { scale: "shape", field: "index" },
        fill: colour,
        stroke: "white",
        strokeWidth: 0.6,
      }),
      markOf("text", "notes", {
        ...place,
        ...(map ? hanging : below),
        text: { field: "note" },
        fontSize: 11,
        fill: INK,
        limit: 240,
      }),
    ],
  };
}
