// biome-ignore lint/suspicious/noExplicitAny: a view's columns and Vega's objects are open-ended
type Loose = Record<string, any>;

/** A row of a view. */
type Row = Loose;

/** A line of a results file, as it was written and as parsed. */
type Entry = { line: string; record: Loose };

/** Where rows and records come from. `cut` says that there are more than were given. */
interface Source {
  live: boolean;
  view(name: string, query: URLSearchParams): Promise<{ rows: Row[]; cut: boolean }>;
  entries(query: URLSearchParams, last: number): Promise<{ entries: Entry[]; cut: boolean }>;
  values(query: URLSearchParams): Promise<{ field: string; value: string }[]>;
  retractions(): Promise<Row[]>;
}

interface Column {
  label: string;
  text(row: Row): string;
  numeric?: boolean;
  /** A count, which LaTeX's caption can state once if all rows share it. */
  counted?: boolean;
  /** In LaTeX, its texts become numbered notes. */
  noted?: boolean;
  link?(row: Row): string;
}

/** A chart, its table, and the query that finds the records behind them. */
interface Figure {
  title: string;
  subtitle: string;
  caption: string;
  /** How its figures were formed, for the captions of both chart and table. */
  method?: string;
  chart?: () => Loose;
  rows: Row[];
  columns: Column[];
  behind?: URLSearchParams;
  narrow?: boolean;
}

interface Context {
  source: Source;
  /** The filters that apply to this page. */
  query: URLSearchParams;
  /** A view's rows, under the filters or under another query. */
  rows(view: string, query?: URLSearchParams): Promise<Row[]>;
  notice(...parts: (string | Node)[]): void;
}

interface Page {
  name: string;
  label: string;
  /** What to say when it has nothing to show. */
  hint: string;
  /** The filters that it passes over, since it shows all their values. */
  spans?(source: Source): string[];
  figures(context: Context): Promise<Figure[]>;
}

interface Point {
  x: number | string;
  y: number;
  series: string;
  /** The row or record that it stands for, whose model and variant give its style. */
  of: Row;
  low?: number;
  high?: number;
  note?: string;
  tip: string;
  href?: string;
}

interface Axis {
  title: string;
  type: "linear" | "log" | "utc" | "point";
  /** If given, the axis has a tick at each value. */
  text?(value: number | string): string;
}

/** A line for reference, which is dashed unless it was measured. */
type Guide = { label: string; points: { x: number; y: number }[]; solid?: boolean };

declare var vegaParts:
  | Record<string, (exports: Loose, module: Loose, require: (name: string) => Loose) => void>
  | undefined;
