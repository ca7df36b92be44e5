import { joined, sizeText } from "./format.js";

export const PROBLEM = ["benchmark", "kernel", "precision", "size", "params", "ranks"];
export const BUILD = ["model", "compiler", "variant"];
export const SITE = ["driver", "site", "image"];

/** What else keeps rows apart. It is named only where it must be. */
export const SETTING_DETAILS = [
  "device_kind",
  "benchmark_version",
  "resources",
  "machine",
  "split",
  "unit",
  "better",
];
export const BUILD_DETAILS = [
  "backend",
  "flags",
  "kernel_revision",
  "runtime_env",
  "power_limit",
  "run",
];

export const CONFIGURATION = ["device", ...PROBLEM, ...SETTING_DETAILS];

export const naturalOrder = new Intl.Collator("en", { numeric: true }).compare;

/** @type {Record<string, string>} */
const PREFIXES = {
  size: "size ",
  benchmark_version: "version ",
  kernel_revision: "revision ",
  machine: "machine ",
  driver: "driver ",
  power_limit: "power limit ",
};

/**
 * @template T
 * @param {T[]} items
 */
export function unique(items) {
  return [...new Set(items)];
}

/**
 * Groups in order of first appearance.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => unknown} keyOf
 * @returns {T[][]}
 */
export function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

/** @param {string[]} fields */
export function keyBy(fields) {
  return (/** @type {Row} */ row) => JSON.stringify(fields.map((field) => row[field]));
}

/**
 * The members of an object that a view has written as `a=1 b="x y"`.
 * @param {string | null} text
 */
export function membersOf(text) {
  const member = /("(?:[^"\\]|\\.)*"|[^ =]+)=((?:"(?:[^"\\]|\\.)*"|[^ "])*)|\S+/g;
  return [...(text ?? "").matchAll(member)].map(([whole, key, value]) => ({ whole, key, value }));
}

/**
 * The short phrases that describe a row.
 * @param {Row} row
 * @param {string[]} fields
 * @returns {string[]}
 */
function factsOf(row, fields) {
  return fields.flatMap((field) => {
    const value = row[field];
    if (value == null || (field === "kernel" && value === row.benchmark)) return [];
    if (["params", "resources", "runtime_env", "split"].includes(field))
      return membersOf(value).map((m) => m.whole);
    if (field === "flags") return value.split(" ");
    if (field === "run") return `run ${value.slice(0, 8)}`;
    if (field === "ranks") return value === 1 ? "1 rank" : `${value} ranks`;
    return (PREFIXES[field] ?? "") + (field === "size" ? sizeText(value) : value);
  });
}

/**
 * @param {Row[]} rows
 * @param {string[]} fields
 */
function commonFacts(rows, fields) {
  const [first = [], ...rest] = rows.map((row) => factsOf(row, fields));
  return first.filter((fact) => rest.every((facts) => facts.includes(fact)));
}

/**
 * Describes what all the rows have in common.
 * @param {Row[]} rows
 * @param {string[]} fields
 */
export function sharedText(rows, fields, separator = " · ") {
  return joined(commonFacts(rows, fields), separator);
}

/**
 * The same, without what goes without saying.
 * @param {Row[]} rows
 * @param {string[]} fields
 */
export function settingText(rows, fields) {
  const usual = ["1 rank", "devices=1", "nodes=1"];
  return joined(commonFacts(rows, fields).filter((fact) => !usual.includes(fact)));
}

/**
 * Gives each row the text that tells it from the others with the same `keys`.
 * @param {Row[]} rows
 * @param {string[]} keys
 * @param {string[]} fields
 * @returns {(row: Row) => string}
 */
export function differences(rows, keys, fields) {
  const texts = new Map();
  for (const group of grouped(rows, keyBy(keys))) {
    const common = commonFacts(group, fields);
    const kinds = grouped(group, keyBy(fields));
    const names = kinds.map(([row]) =>
      joined(factsOf(row, fields).filter((fact) => !common.includes(fact))),
    );
    // Rows can differ in ways that no phrase shows, such as the order of their flags.
    const ambiguous = unique(names).length < names.length;
    kinds.forEach((kind, i) => {
      for (const row of kind) texts.set(row, joined([names[i], ambiguous && `#${i + 1}`]));
    });
  }
  return (row) => texts.get(row);
}

/**
 * Names each row's build.
 * @param {Row[]} rows
 * @param {string[]} details
 * @returns {(row: Row) => string}
 */
export function buildNames(rows, details = [...BUILD_DETAILS, ...SITE]) {
  const detail = differences(rows, BUILD, details);
  return (row) => joined([sharedText([row], BUILD), detail(row)]);
}

/** @param {Row} row */
export function kernelName(row) {
  return sharedText([row], ["benchmark", "kernel"], " ");
}

/**
 * The heading of a figure about one kernel on one device.
 * @param {Row[]} rows
 * @param {string} [topic]
 */
export function headingOf(rows, topic) {
  return {
    title: joined([kernelName(rows[0]), topic], ": "),
    subtitle: settingText(rows, [
      "device",
      "precision",
      "size",
      "params",
      "ranks",
      "resources",
      "machine",
      "split",
    ]),
  };
}

/** @param {Row} row */
export function unitTitle(row) {
  return joined([row.unit, row.better && `(${row.better} is better)`], " ");
}
