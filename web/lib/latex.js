import { redactText } from "./exports.js";
import { joined, printable } from "./format.js";
import { unique } from "./labels.js";

/** A float with more would run off the page. */
const MOST_FLOATED_ROWS = 42;

/** @type {Record<string, string>} */
const LATEX_COMMANDS = {
  "\\": "\\textbackslash{}",
  "^": "\\textasciicircum{}",
  "~": "\\textasciitilde{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  "–": "--",
  "-": "-{}",
};

/**
 * Brackets and stars are braced, or the line break before them would take them as its own.
 * @param {string} text
 */
function latexEscaped(text) {
  return redactText(printable(text))
    .replaceAll(" · ", ", ")
    .replace(
      /[\\^~<>|–&%$#_{}[\]*]|-(?=-)/g,
      (sign) => LATEX_COMMANDS[sign] ?? ("[]*".includes(sign) ? `{${sign}}` : `\\${sign}`),
    )
    .replace(/(?<=size )2\\textasciicircum\{\}(\d+)/g, "$$2^{$1}$$")
    .replace(/(?<=size )(\d)e(\d+)\b/g, "$$$1\\times10^{$2}$$");
}

/**
 * A column's cells, without the phrases that they all have.
 * @param {Column} column
 * @param {Row[]} rows
 */
function factored(column, rows) {
  const { label, numeric, counted, text } = column;
  const phrases = rows.map((row) => text(row).split(" · "));
  const movable = rows.length > 1 && (counted || !numeric) ? phrases[0].filter(Boolean) : [];
  const shared = movable.filter((phrase) => phrases.every((own) => own.includes(phrase)));
  const cells = phrases.map((own) => joined(own.filter((phrase) => !shared.includes(phrase))));
  return { ...column, cells, fact: shared.length > 0 && `${label}: ${joined(shared)}` };
}

/**
 * To leave a table that fits a page, what all rows share moves to the caption, and so do notes.
 * @param {Figure} figure
 * @param {Column[]} all
 */
function floatText({ title, subtitle, method, rows }, all) {
  const parts = all.map((column) => factored(column, rows));
  const columns = parts.filter(({ cells }) => cells.some(Boolean));
  const noted = columns.filter((column) => column.noted);
  const notes = unique(noted.flatMap(({ cells }) => cells)).filter(Boolean);
  for (const column of noted)
    column.cells = column.cells.map((note) => note && `(${notes.indexOf(note) + 1})`);
  const caption = [
    title,
    subtitle.replaceAll(" · ", "; "),
    ...parts.map(({ fact }) => fact),
    method,
    ...notes.map((note, i) => `(${i + 1}) ${note}`),
  ];
  const line = (/** @type {string[]} */ cells) => `    ${cells.map(latexEscaped).join(" & ")} \\\\`;
  return [
    "\\begin{table}",
    "  \\centering\\small\\setlength{\\tabcolsep}{4pt}",
    `  \\caption{${latexEscaped(joined(caption, ". "))}.}\\smallskip`,
    "  \\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%",
    `  \\begin{tabular}{${columns.map(({ numeric }) => (numeric ? "r" : "l")).join("")}}`,
    "    \\toprule",
    line(columns.map(({ label }) => label)),
    "    \\midrule",
    ...rows.map((_, i) => line(columns.map(({ cells }) => cells[i]))),
    "    \\bottomrule",
    "  \\end{tabular}}",
    "\\end{table}\n",
  ].join("\n");
}

/**
 * @param {Figure} figure
 * @param {Column[]} columns
 */
export function latexText(figure, columns) {
  const count = Math.ceil(figure.rows.length / MOST_FLOATED_ROWS);
  const length = Math.ceil(figure.rows.length / count);
  const floats = Array.from({ length: count }, (_, i) => {
    const title = count > 1 ? `${figure.title}, part ${i + 1} of ${count}` : figure.title;
    const rows = figure.rows.slice(i * length, (i + 1) * length);
    return floatText({ ...figure, title, rows }, columns);
  });
  return `% Needs \\usepackage{booktabs,graphicx}\n${floats.join("")}`;
}
