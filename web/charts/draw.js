import { element } from "../lib/dom.js";
import { wrapped } from "../lib/format.js";
import { unique } from "../lib/labels.js";
import { notesText } from "../lib/table.js";

const MOST_NOTES = 6;

export const INK = "#1b2129";
export const QUIET_INK = "#566170";

/** Okabe and Ito's colours, which stay apart under each kind of colour blindness, in two shades. */
const NATIVE_SHADES = ["#3d4652", "#98a2af"];
const OTHER_SHADES = ["#7a6200", "#c9b92a"];
const MODEL_SHADES = new Map([
  ["cuda", NATIVE_SHADES],
  ["hip", NATIVE_SHADES],
  ["host", NATIVE_SHADES],
  ["omp", ["#0072b2", "#56b4e9"]],
  ["acc", ["#d55e00", "#f0a066"]],
  ["kokkos", ["#009e73", "#66ccb0"]],
  ["raja", ["#a84d80", "#dda3c3"]],
  ["occa", ["#e69f00", "#f3c866"]],
]);

const GUIDE_STYLE = { labelFontSize: 12, labelColor: INK, titleFontSize: 13, titleColor: INK };
const FONT = { font: "Helvetica, Arial, sans-serif" };
const CONFIG = {
  background: "white",
  text: { ...FONT, fontSize: 13, fill: INK },
  title: { ...FONT, subtitleFont: FONT.font, anchor: "start", fontSize: 15, offset: 12 },
  style: { "guide-label": FONT, "guide-title": { ...FONT, fontWeight: "normal" } },
  axis: { ...GUIDE_STYLE, gridColor: "#e6e9ee", titlePadding: 8, labelPadding: 4 },
  legend: { ...GUIDE_STYLE, labelLimit: 480 },
};

/** @type {Loose | undefined} */
let vega;

/**
 * A model has the same hue in every figure.
 * @param {string | undefined} model
 * @param {number} shade tells its builds apart
 */
export function modelColour(model, shade) {
  return (MODEL_SHADES.get(model ?? "") ?? OTHER_SHADES)[shade % 2];
}

/** @param {number} index of a series that is no model's */
export function plainColour(index) {
  const shades = unique([...MODEL_SHADES.values()]);
  return shades[(index + 1) % shades.length][0];
}

export function hasCharts() {
  return globalThis.vegaParts !== undefined;
}

/** Joins the parts of Vega that mk/web.mk embeds. */
function loadVega() {
  /** @type {Record<string, Loose>} */
  const parts = {};
  for (const [name, define] of Object.entries(globalThis.vegaParts ?? {})) {
    parts[name] = {};
    define(parts[name], {}, (needed) => parts[needed.replace("selections", "selection")]);
  }
  for (const name of ["vega-transforms", "vega-view-transforms", "vega-encode"])
    Object.assign(parts["vega-dataflow"].transforms, parts[name]);
  return { ...parts["vega-parser"], ...parts["vega-view"], ...parts["vega-interpreter"] };
}

/**
 * Expressions are interpreted, since the page's policy forbids making code from text.
 * @param {Loose} spec
 * @param {Loose} options
 */
function viewOf(spec, options) {
  vega ??= loadVega();
  const runtime = vega.parse({ padding: 6, ...spec }, CONFIG, { ast: true });
  return new vega.View(runtime, { expr: vega.expressionInterpreter, ...options });
}

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * The nearest mark in a direction, favouring those in line.
 * @param {SVGElement[]} marks
 * @param {SVGElement} from
 * @param {[number, number]} direction
 */
function neighbour(marks, from, [right, down]) {
  const start = from.getBoundingClientRect();
  const ahead = marks.flatMap((mark) => {
    const { x, y } = mark.getBoundingClientRect();
    const along = (x - start.x) * right + (y - start.y) * down;
    const across = Math.abs((x - start.x) * down + (y - start.y) * right);
    return along > 1 ? [{ mark, distance: along + 10 * across }] : [];
  });
  return ahead.sort((a, b) => a.distance - b.distance)[0]?.mark;
}

/**
 * Makes the marks named "links" one stop for Tab, within which arrows move and Enter follows.
 * @param {HTMLElement} holder
 */
function linkMarks(holder) {
  const hrefOf = (/** @type {Loose} */ mark) => mark.__data__.datum.href;
  const all = /** @type {SVGElement[]} */ ([...holder.querySelectorAll(".links > path")]);
  const marks = all.filter(hrefOf);
  for (const mark of marks) {
    const follow = () => location.assign(hrefOf(mark));
    mark.setAttribute("role", "link");
    mark.tabIndex = mark === marks[0] ? 0 : -1;
    mark.addEventListener("click", follow);
    mark.addEventListener("keydown", (event) => {
      if (event.key === "Enter") follow();
      const next = !event.altKey && ARROWS[event.key] && neighbour(marks, mark, ARROWS[event.key]);
      if (!next) return;
      event.preventDefault();
      [mark.tabIndex, next.tabIndex] = [-1, 0];
      next.focus();
    });
  }
}

/** @param {Loose} spec */
export async function drawChart(spec) {
  const holder = element("div", { class: "scroll" });
  await viewOf(spec, { renderer: "svg", container: holder }).runAsync();
  linkMarks(holder);
  // Vega names a gradient through the page's URL, which fails if that has a bracket or ends in "#".
  for (const mark of holder.querySelectorAll("[fill^='url(']"))
    mark.setAttribute("fill", `url(#${mark.getAttribute("fill")?.split("#").at(-1)}`);
  return holder;
}

/** @param {Figure} figure */
export function captionOf({ method, caption }) {
  return method ? `${method}. ${caption}` : caption;
}

/**
 * The chart as a file, which carries its own title, caption and notes.
 * @param {Figure} figure
 * @returns {Promise<string>}
 */
export function chartSvg(figure) {
  const { title, subtitle, chart, rows } = figure;
  const notes = unique(rows.map(notesText))
    .filter(Boolean)
    .map((note) => `† ${note}`);
  const listed = notes.length > MOST_NOTES ? [] : notes;
  const lines = [subtitle, captionOf(figure), ...listed].flatMap((text) => wrapped(text, 100));
  const heading = { text: title, subtitle: lines, subtitleColor: QUIET_INK, frame: "bounds" };
  return viewOf({ ...chart?.(), title: heading }, { renderer: "none" }).toSVG();
}

/**
 * A Vega mark. Users' text reaches Vega only as data, never in an expression.
 * @param {string} type
 * @param {string} data
 * @param {Loose} channels each a Vega reference, or else a constant
 * @returns {Loose}
 */
export function markOf(type, data, channels) {
  const update = Object.fromEntries(
    Object.entries(channels).map(([name, to]) => [
      name,
      typeof to === "object" ? to : { value: to },
    ]),
  );
  return { type, from: { data }, interactive: false, aria: false, encode: { update } };
}

/** @type {typeof markOf} for marks whose data has a `tip`, and perhaps an `href` */
export function linkMarkOf(type, data, channels) {
  const described = { tooltip: { field: "tip" }, description: { field: "tip" }, ...channels };
  return { ...markOf(type, data, described), name: "links", interactive: true, aria: true };
}
