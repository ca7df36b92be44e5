import { element } from "./dom.js";

/**
 * An apostrophe keeps a spreadsheet from running text as a formula, as in dataset/format.c.
 * @param {unknown} value
 */
function csvCell(value) {
  if (value == null) return "";
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  const text = typeof value === "string" ? value : JSON.stringify(value);
  const inert = /^(\s*[=+\-@]|[\t\r])/.test(text) ? `'${text}` : text;
  return /[,";\t\r\n]/.test(text) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** @param {Row[]} rows every column is kept, with every digit */
export function csvText(rows) {
  const names = [...new Set(rows.flatMap(Object.keys))];
  const lines = [names, ...rows.map((row) => names.map((name) => row[name]))];
  return lines.map((cells) => `${cells.map(csvCell).join(",")}\n`).join("");
}

/**
 * Replaces URLs, image registries and absolute paths in a caption or label, as dataset/redact.c
 * does in a report.
 * @param {string} text
 */
export function redactText(text) {
  return text
    .replace(/\b[a-z][a-z0-9+]{0,15}:\/\/[^\s"'<>]+/g, "<url>")
    .replace(/(?<![\w./-])(?:(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?|[\w.-]+:\d+)(?=\/)/g, "<host>")
    .replace(/((?<![\w.~<>)\]/-])|(?<![\w-])-[A-Za-z]+)\/+[\w.][^\s"',:;()<>]*/g, "$1<path>");
}

/**
 * Applies redactText to the text and the descriptions in a chart.
 * @param {string} svg
 */
export function redactSvg(svg) {
  return svg.replace(/(?<=>)[^<]+|(?<= aria-label=")[^"]+/g, (text) =>
    redactText(text.replaceAll("&lt;", "<").replaceAll("&gt;", ">"))
      .replaceAll("<", "&lt;")
      .replaceAll(">", "&gt;"),
  );
}

/**
 * @param {string} title
 * @param {string} extension
 * @param {string} text
 */
export function saveFile(title, extension, text) {
  const words = title.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  const download = `${["offbench", ...words].join("-").slice(0, 80)}.${extension}`;
  element("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
