import { naturalOrder, unique } from "./labels.js";
import { FILTER_FIELDS } from "./query.js";

/**
 * What `--format html` puts in the page. A plan has only its view.
 * @typedef {object} Snapshot
 * @property {Record<string, Row[]>} views
 * @property {{line: string, params: string}[]} [entries]
 * @property {boolean} [omitted] whether earlier records were left out of `entries`
 * @property {Row[]} [retractions]
 * @property {string[]} [settings] the filters and options that it was made with
 * @property {string | null} [opens]
 */

/**
 * @param {Row} row
 * @param {URLSearchParams} query
 */
function admits(row, query) {
  return unique([...query.keys()]).every((key) =>
    query.getAll(key).includes(String(row[key] ?? "")),
  );
}

/**
 * A filter that would change a figure needs the views worked out again.
 * @param {URLSearchParams} query
 * @param {string[]} allowed
 */
function refuseOthers(query, allowed) {
  const other = [...query.keys()].find((key) => !allowed.includes(key));
  if (other !== undefined)
    throw new Error(`This file cannot apply “${other}” here. Give it to offbench report instead.`);
}

/**
 * The rows and records within a one-file report. Its filters only choose among them.
 * @param {Snapshot} snapshot
 * @returns {Source}
 */
export function snapshotSource({ views, entries = [], omitted = false, retractions = [] }) {
  const parsed = entries.map(({ line, params }) => {
    const record = JSON.parse(line);
    return { line, record, fields: { ...record, params } };
  });
  const lines = [...new Map(parsed.map((entry) => [entry.record.id, entry])).values()];
  const records = lines.filter(({ record }) => record.status);
  const named = [...(views.summary ?? []), ...records.map(({ fields }) => fields)];
  return {
    live: false,
    retractions: async () => retractions,
    async view(name, query) {
      refuseOthers(query, FILTER_FIELDS);
      return { rows: views[name].filter((row) => admits(row, query)), cut: false };
    },
    async values(query) {
      const rows = named.filter((row) => admits(row, query));
      return FILTER_FIELDS.flatMap((field) =>
        unique(rows.map((row) => String(row[field] ?? "")))
          .filter(Boolean)
          .sort(naturalOrder)
          .map((value) => ({ field, value })),
      );
    },
    async entries(query, last) {
      refuseOthers(query, [...FILTER_FIELDS, "id", "run", "status"]);
      const found = records.filter(({ fields }) => admits(fields, query));
      const runs = new Set(found.map(({ record }) => record.run));
      const ofRuns = lines.filter(({ record }) => !record.status && runs.has(record.run));
      return {
        entries: [...found.slice(-last), ...ofRuns],
        cut: omitted || found.length > last,
      };
    },
  };
}
