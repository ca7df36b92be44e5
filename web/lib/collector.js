import { keyBy } from "./labels.js";
import { acceptedBy, changed } from "./query.js";

const MOST_ROWS = 4000;
const TOKEN_KEY = "offbench-token";

export class TokenNeeded extends Error {}

export function hasToken() {
  return sessionStorage.getItem(TOKEN_KEY) !== null;
}

/** @param {string | null} token kept until the tab closes */
export function keepToken(token) {
  if (token === null) sessionStorage.removeItem(TOKEN_KEY);
  else sessionStorage.setItem(TOKEN_KEY, token);
}

/**
 * @param {string} path
 * @param {URLSearchParams} query
 * @param {AbortSignal} signal
 */
async function request(path, query, signal) {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const response = await fetch(`api/v1/${path}?${acceptedBy(query, path)}`, {
    headers: token === null ? {} : { Authorization: `Bearer ${token}` },
    redirect: "error",
    signal,
  }).catch(() => {
    throw new Error("The collector cannot be reached.");
  });
  if (response.status === 401) throw new TokenNeeded();
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Error(`The collector answered ${response.status}: ${error ?? response.statusText}`);
}

/**
 * Hangs up once it has more than `most` lines, so that the collector works out no more.
 * @param {Response} response
 * @param {number} most
 */
async function readLines(response, most) {
  const body = /** @type {ReadableStream} */ (response.body);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  /** @type {string[]} */
  const lines = [];
  for (let rest = ""; lines.length <= most;) {
    const { value, done } = await reader.read();
    if (done) return lines;
    const pieces = (rest + value).split("\n");
    rest = pieces.pop() ?? "";
    for (const piece of pieces) lines.push(piece);
  }
  await reader.cancel();
  return lines.slice(0, most + 1);
}

/**
 * A view has a row on each line, between the brackets. Where it is cut, the last kernel's rows go
 * too, so that no chart shows only a part of them.
 * @param {Response} response
 */
async function readRows(response) {
  const lines = await readLines(response, MOST_ROWS + 1);
  const cut = lines.at(-1) !== "]";
  const rows = lines.slice(1, -1).map((line) => JSON.parse(line.replace(/,$/, "")));
  const kernelOf = keyBy(["device", "benchmark", "kernel"]);
  const whole = cut ? rows.filter((row) => kernelOf(row) !== kernelOf(rows.at(-1))) : rows;
  return { rows: whole.length ? whole : rows, cut };
}

/**
 * The collector that served the page.
 * @param {AbortSignal} signal
 * @returns {Source}
 */
export function collectorSource(signal) {
  return {
    live: true,
    view: async (name, query) => readRows(await request(name, query, signal)),
    values: async (query) => (await request("values", query, signal)).json(),
    retractions: async () => (await request("retractions", new URLSearchParams(), signal)).json(),
    async entries(query, last) {
      const asked = changed(query, { last: [String(last + 1)] });
      const lines = await readLines(await request("records", asked, signal), Infinity);
      const entries = lines.slice(-last).map((line) => ({ line, record: JSON.parse(line) }));
      return { entries, cut: lines.length > last };
    },
  };
}
